#include "setsuna/archive/archives.hpp"

#include <algorithm>
#include <set>

#include "setsuna/base/duration.hpp"

namespace setsuna::archive {
namespace {

/// Gives what `ask(const Store&, const Search&)` does, for the entries that have not expired.
template <typename Ask>
auto ask_unexpired(const Archive& archive, Search search, Instant now, const Ask& ask) {
  search.stored_after = (now - archive.keep).time_since_epoch().count();
  return at_place("archive " + archive.store->name(), [&] { return ask(*archive.store, search); });
}

}  // namespace

const std::vector<Listing>& listings() {
  static const std::vector<Listing> all{{app, {}},
                                        {env, {}},
                                        {idc, {}},
                                        {host, {idc}},
                                        {module, {app}},
                                        {category, {app, module}},
                                        {sub_category, {app, module, category}}};
  return all;
}

void Archives::add(const Archive& archive) {
  for (const Archive& known : archives_) {
    if (known.store->name() != archive.store->name()) continue;
    if (known.keep == archive.keep) return;
    throw Error(
        "another archive has the same table, and keeps it for {}\n  give this one the same keep, "
        "or a table of its own",
        format_duration(known.keep));
  }
  archives_.push_back(archive);
}

Page Archives::search(const Search& search, const Slice& slice, Instant now,
                      const StopFlag& stop) const {
  const size_t end = slice.skip + slice.take;
  const bool merges = archives_.size() > 1;
  if (const size_t deepest = merges ? deepest_merged_row : deepest_row; end > deepest)
    throw Error("pages end at row {}, the limit; narrow the time", deepest);
  Page page;
  for (const Archive& archive : archives_) {
    Page own = ask_unexpired(archive, search, now, [&](const Store& store, const Search& wanted) {
      return store.search(wanted, merges ? Slice{0, end, slice.longest_text} : slice, stop);
    });
    if (!merges) return own;
    page.total += own.total;
    std::ranges::move(own.rows, std::back_inserter(page.rows));
  }
  std::ranges::sort(page.rows, std::greater(), &Page::Row::rank);
  page.rows.resize(std::min(page.rows.size(), end));
  page.rows.erase(page.rows.begin(), page.rows.begin() + std::min(page.rows.size(), slice.skip));
  return page;
}

Histogram Archives::count(const Search& search, int64_t step, Instant now,
                          const StopFlag& stop) const {
  Histogram histogram;
  for (const Archive& archive : archives_) {
    ask_unexpired(archive, search, now, [&](const Store& store, const Search& wanted) {
      store.count(wanted, step, histogram, stop);
    });
  }
  return histogram;
}

std::vector<std::string> Archives::list(const Listing& listing, const Search& search, Instant now,
                                        const StopFlag& stop) const {
  std::set<std::string> names;
  for (const Archive& archive : archives_) {
    ask_unexpired(archive, search, now, [&](const Store& store, const Search& wanted) {
      std::ranges::move(store.list(listing, wanted, stop), std::inserter(names, names.end()));
    });
  }
  return {names.begin(), std::next(names.begin(), std::min(names.size(), most_listed))};
}

}  // namespace setsuna::archive
