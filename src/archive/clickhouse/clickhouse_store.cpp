#include "setsuna/base/text.hpp"
#include "table.hpp"

namespace setsuna::archive {
namespace {

constexpr long no_such_table = 60;

class ClickHouseStore final : public Store {
 public:
  explicit ClickHouseStore(ClickHouseClient::Settings settings)
      : settings_(std::move(settings)), writer_(settings_) {
    settings_.http.timeout = search_patience;
    settings_.http.most_reply_bytes = most_page_bytes;
  }

  [[nodiscard]] std::string name() const override { return name_; }

  // An INSERT into one partition is stored whole or not at all, so its first row tells which.
  void add(const Load& load, const StopFlag& stop) override {
    struct Insert {
      std::string condition;
      std::string query;
    };
    std::map<int64_t, Insert> by_partition;
    load.for_each([&](const Entry& entry) {
      Insert& insert = by_partition[entry.rank.stored / partition_milliseconds];
      if (insert.query.empty())
        insert = {condition_for(entry),
                  fmt::format("INSERT INTO {} ({}) FORMAT RowBinary\n", table_, written_columns())};
      append_row(insert.query, entry);
    });
    if (!std::exchange(has_table_, false)) make_table(stop);
    for (const auto& [partition, insert] : by_partition) {
      if (writer_.ask(fmt::format("SELECT 1 FROM {} WHERE {}", table_, insert.condition), "", stop)
              .empty())
        writer_.ask(insert.query, "max_insert_block_size=1000000000", stop);
    }
    has_table_ = true;
  }

  void purge(int64_t stored_until, const StopFlag& stop) const override {
    const std::string partitions = select(
        fmt::format("DISTINCT toInt64({})", partition_of_row()),
        fmt::format("store_ms < {}", stored_until - stored_until % partition_milliseconds), stop);
    for (RowReader reader(partitions); !reader.at_end();) {
      ClickHouseClient(settings_).ask(
          fmt::format("ALTER TABLE {} DROP PARTITION {}", table_, reader.integer<int64_t>()), "",
          stop);
    }
  }

  [[nodiscard]] Page search(const Search& search, const Slice& slice,
                            const StopFlag& stop) const override {
    const std::string condition = condition_of(search);
    const std::string total = select("count()", condition, stop);
    Page page{total.empty() ? 0 : RowReader(total).integer<int64_t>()};
    if (static_cast<size_t>(page.total) <= slice.skip) return page;

    // Sorting whole rows would read every column of all that match.
    const std::string order = "ORDER BY log_time DESC, store_ms DESC, serial DESC";
    const std::string ranks =
        select("log_time, store_ms, serial",
               fmt::format("{} {} LIMIT {}, {}", condition, order, slice.skip, slice.take), stop);
    if (ranks.empty()) return page;
    const std::string rows =
        select(read_columns(slice.longest_text),
               fmt::format("{} AND {} {}", condition, among(ranks), order), stop);
    if (rows.size() == most_page_bytes) throw page_too_large();
    for (RowReader reader(rows); !reader.at_end();) {
      const Entry entry = read_row(reader);
      page.rows.push_back({entry.rank, entry.json(slice.longest_text)});
    }
    return page;
  }

  void count(const Search& search, int64_t step, Histogram& histogram,
             const StopFlag& stop) const override {
    const std::string rows =
        select(fmt::format("toInt64(intDiv(log_time - {}, {})) AS step, "
                           "toUInt8(if(ifNull(level, 0) BETWEEN 1 AND 5, ifNull(level, 0), 0)) AS "
                           "kind, count()",
                           search.start, step),
               condition_of(search) + " GROUP BY step, kind", stop);
    for (RowReader reader(rows); !reader.at_end();) {
      auto& levels = histogram[reader.integer<int64_t>()];
      int64_t& entries = levels.at(reader.integer<uint8_t>());
      entries += reader.integer<int64_t>();
    }
  }

  [[nodiscard]] std::vector<std::string> list(const Listing& listing, const Search& search,
                                              const StopFlag& stop) const override {
    Search parents{.equal = search.equal, .stored_after = search.stored_after};
    std::erase_if(parents.equal, [&](const auto& filter) {
      return std::ranges::count(listing.parents, filter.first) == 0;
    });
    const std::string rows = select(
        fmt::format("DISTINCT ifNull({}, '') AS name", columns[listing.column].name),
        fmt::format("{} AND name != '' ORDER BY name LIMIT {}", condition_of(parents), most_listed),
        stop);
    std::vector<std::string> names;
    for (RowReader reader(rows); !reader.at_end();) names.emplace_back(reader.string());
    return names;
  }

 private:
  static std::string condition_for(const Entry& entry) {
    return fmt::format("app_id = {} AND log_time = {} AND store_ms = {} AND serial = {}",
                       ClickHouseClient::literal(*entry.texts[app]), entry.rank.time,
                       entry.rank.stored, entry.rank.serial);
  }

  /// A condition for the rows that have these ranks, which fall.
  static std::string among(std::string_view ranks) {
    std::vector<int64_t> times;
    std::vector<std::string> keys;
    for (RowReader reader(ranks); !reader.at_end();) {
      times.push_back(reader.integer<int64_t>());
      const auto stored = reader.integer<int64_t>();
      keys.push_back(fmt::format("({},{})", stored, reader.integer<uint64_t>()));
    }
    return fmt::format("log_time BETWEEN {} AND {} AND (store_ms, serial) IN ((0,0),{})",
                       times.back(), times.front(), join(keys, ","));
  }

  void make_table(const StopFlag& stop) {
    writer_.ask(fmt::format("CREATE TABLE IF NOT EXISTS {} {}", table_, table_definition()), "",
                stop);
    if (writer_.ask("DESCRIBE TABLE " + table_, "", stop).find("\nstore_ms\t") == std::string::npos)
      throw Error("that table is not one of setsuna's; name another with the key table");
  }

  /// As RowBinary. There are no rows while there is no table.
  [[nodiscard]] std::string select(std::string_view what, std::string_view condition,
                                   const StopFlag& stop) const {
    try {
      return ClickHouseClient(settings_).ask(
          fmt::format("SELECT {} FROM {} WHERE {} FORMAT RowBinary", what, table_, condition),
          fmt::format("max_query_size=1000000&max_ast_elements=1000000&max_execution_time={}",
                      search_patience / std::chrono::seconds(1)),
          stop);
    } catch (const ClickHouseClient::Failure& failure) {
      if (failure.code == no_such_table) return "";
      throw;
    }
  }

  /// For those who read.
  ClickHouseClient::Settings settings_;
  ClickHouseClient writer_;
  const std::string name_ = writer_.name();
  const std::string table_ = writer_.table();
  /// The last `add` has worked.
  bool has_table_ = false;
};

}  // namespace

std::unique_ptr<Store> make_clickhouse_store(ClickHouseClient::Settings settings) {
  return std::make_unique<ClickHouseStore>(std::move(settings));
}

}  // namespace setsuna::archive
