#include "block_search.hpp"

#include "setsuna/base/duration.hpp"

namespace setsuna::archive {
namespace {

using Places = std::vector<uint32_t>;

/// Those that may have a match, the one with the latest entry first.
std::vector<BlockHead> pick_blocks(BlockFile& file, const Search& search) {
  std::vector<SqliteFile::Argument> arguments{search.start, search.end, search.stored_after};
  const auto wanted = search.equal.find(app);
  if (wanted != search.equal.end()) arguments.emplace_back(SqliteFile::Bytes{wanted->second});
  return file.heads(fmt::format("where last_time >= ? and first_time < ? and +last_stored > ? {} "
                                "order by last_time desc",
                                wanted != search.equal.end() ? "and app = ?" : ""),
                    arguments);
}

void keep_in_time(BlockFile& file, const BlockHead& block, const Search& search, Places& places) {
  if (block.first_time >= search.start && block.last_time < search.end &&
      block.first_stored > search.stored_after)
    return;
  const std::vector<Rank> ranks = file.ranks(block);
  std::erase_if(places, [&](uint32_t place) {
    const Rank& rank = ranks[place];
    return rank.time < search.start || rank.time >= search.end ||
           rank.stored <= search.stored_after;
  });
}

void keep_holders(BlockFile& file, const BlockHead& block, std::string_view keyword,
                  Places& places) {
  std::vector<bool> marks(block.size);
  for (const ColumnKind& kind : columns) {
    if (!kind.has_keywords) continue;
    file.read_column(block, kind.column,
                     [&](const ColumnPart& part) { part.mark_holders(keyword, marks); });
  }
  std::erase_if(places, [&](uint32_t place) { return !marks[place]; });
}

Places match(BlockFile& file, const BlockHead& block, const Search& search) {
  Places places = all_places(block);
  keep_in_time(file, block, search, places);
  for (const auto& filter : search.equal) {
    if (filter.first == app || places.empty()) continue;
    file.read_column(block, filter.first,
                     [&](const ColumnPart& part) { part.keep_equal(filter.second, places); });
  }
  if (!search.keyword.empty() && !places.empty()) keep_holders(file, block, search.keyword, places);
  return places;
}

/// Calls `visit(const BlockHead&, const Places&)` for each block that has a match.
template <typename Visit>
void scan(BlockFile& file, const Search& search, const StopFlag& stop, const Visit& visit) {
  const Duration deadline = steady_time() + search_patience;
  for (const BlockHead& block : pick_blocks(file, search)) {
    if (stop.is_raised()) throw Error("setsuna is ending");
    if (steady_time() > deadline)
      throw Error("the search took longer than the limit of {}; narrow its time",
                  format_duration(search_patience));
    if (const Places places = match(file, block, search); !places.empty()) visit(block, places);
  }
}

struct Hit {
  Rank rank;
  /// Among the blocks that have hits.
  uint32_t block;
  uint32_t place;
};

/// The highest so many of the hits that it is offered.
class Leaders {
 public:
  explicit Leaders(size_t wanted) : wanted_(wanted) {}

  /// Whether a hit of this time could be among them.
  [[nodiscard]] bool may_take(int64_t time) const { return time >= floor_; }

  void offer(const Hit& hit) {
    if (!may_take(hit.rank.time)) return;
    hits_.push_back(hit);
    if (hits_.size() >= 2 * wanted_) cut();
  }

  /// Highest first.
  std::vector<Hit> take() {
    if (hits_.size() > wanted_) cut();
    std::ranges::sort(hits_, std::greater(), &Hit::rank);
    return std::move(hits_);
  }

 private:
  void cut() {
    std::ranges::nth_element(hits_, hits_.begin() + (wanted_ - 1), std::greater(), &Hit::rank);
    hits_.resize(wanted_);
    floor_ = hits_.back().rank.time;
  }

  size_t wanted_;
  std::vector<Hit> hits_;
  int64_t floor_ = INT64_MIN;
};

std::vector<Page::Row> fetch(BlockFile& file, const std::vector<BlockHead>& blocks,
                             std::span<const Hit> hits, size_t longest_text) {
  std::map<uint32_t, Places> by_block;
  for (const Hit& hit : hits) by_block[hit.block].push_back(hit.place);
  std::vector<Page::Row> rows;
  size_t bytes = 0;
  for (const auto& [block, places] : by_block) {
    file.read_entries(blocks[block], places, [&](const Entry& entry) {
      rows.push_back({entry.rank, entry.json(longest_text)});
      if ((bytes += rows.back().json.size()) > most_page_bytes) throw page_too_large();
    });
  }
  std::ranges::sort(rows, std::greater(), &Page::Row::rank);
  return rows;
}

}  // namespace

Page search_blocks(BlockFile& file, const Search& search, const Slice& slice,
                   const StopFlag& stop) {
  Page page;
  std::vector<BlockHead> blocks;
  Leaders leaders(slice.skip + slice.take);
  scan(file, search, stop, [&](const BlockHead& block, const Places& places) {
    page.total += std::ssize(places);
    if (!leaders.may_take(block.last_time)) return;
    const std::vector<Rank> ranks = file.ranks(block);
    // Later places mostly have later times, which soon raise the floor.
    std::for_each(places.rbegin(), places.rend(), [&](uint32_t place) {
      leaders.offer({ranks[place], static_cast<uint32_t>(blocks.size()), place});
    });
    blocks.push_back(block);
  });
  const std::vector<Hit> hits = leaders.take();
  page.rows = fetch(file, blocks, std::span(hits).subspan(std::min(slice.skip, hits.size())),
                    slice.longest_text);
  return page;
}

void count_blocks(BlockFile& file, const Search& search, int64_t step, Histogram& histogram,
                  const StopFlag& stop) {
  scan(file, search, stop, [&](const BlockHead& block, const Places& places) {
    const std::vector<Rank> ranks = file.ranks(block);
    file.read_column(block, level, [&](const ColumnPart& levels) {
      for (const uint32_t place : places) {
        const std::string_view digits = levels.at(place).value_or("");
        const bool is_known = digits.size() == 1 && digits[0] <= '5';
        ++histogram[(ranks[place].time - search.start) / step][is_known ? digits[0] - '0' : 0];
      }
    });
  });
}

}  // namespace setsuna::archive
