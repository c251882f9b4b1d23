#include "setsuna/archive/archives.hpp"

#include <algorithm>
#include <set>

#include "setsuna/base/duration.hpp"

namespace setsuna::archive {
namespace {

Search unexpired(Search search, const Archive& archive, Instant now) {
  search.stored_after = (now - archive.keep).time_since_epoch().count();
  return search;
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

Page Archives::search(const Search& search, size_t skip, size_t take, Instant now,
                      const StopFlag& stop) const {
  if (archives_.size() == 1)
    return archives_[0].store->search(unexpired(search, archives_[0], now), skip, take, stop);
  if (skip + take > deepest_merged_row)
    throw Error("with several archives, pages end at row {}; narrow the time", deepest_merged_row);
  Page page;
  for (const Archive& archive : archives_) {
    Page own = archive.store->search(unexpired(search, archive, now), 0, skip + take, stop);
    page.total += own.total;
    std::ranges::move(own.rows, std::back_inserter(page.rows));
  }
  std::ranges::sort(page.rows, std::greater(), &Page::Row::rank);
  page.rows.resize(std::min(page.rows.size(), skip + take));
  page.rows.erase(page.rows.begin(), page.rows.begin() + std::min(page.rows.size(), skip));
  return page;
}

Histogram Archives::count(const Search& search, int64_t step, Instant now,
                          const StopFlag& stop) const {
  Histogram histogram;
  for (const Archive& archive : archives_)
    archive.store->count(unexpired(search, archive, now), step, histogram, stop);
  return histogram;
}

std::vector<std::string> Archives::list(const Listing& listing, const Search& search, Instant now,
                                        const StopFlag& stop) const {
  std::set<std::string> names;
  for (const Archive& archive : archives_) {
    std::ranges::move(archive.store->list(listing, unexpired(search, archive, now), stop),
                      std::inserter(names, names.end()));
  }
  return {names.begin(), std::next(names.begin(), std::min(names.size(), most_listed))};
}

}  // namespace setsuna::archive
