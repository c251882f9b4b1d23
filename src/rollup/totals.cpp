#include "totals.hpp"

namespace setsuna {

Totals::Totals(const state::Notebook& notebook, const Definition& definition,
               const std::string& key, absl::TimeZone zone)
    : definition_(definition), zone_(zone), file_(notebook, definition, key) {
  for (const BucketFile::Id& id : file_.unsent_buckets()) {
    Bucket& bucket = add_bucket(series_of(id.app).at(id.span), {id.start});
    file_.load(bucket);
    file_.load_unsent(bucket);
  }
}

std::vector<Totals::Series>& Totals::series_of(const std::string& app) {
  std::vector<Series>& all = by_app_[app];
  if (all.empty()) {
    all = std::vector<Series>(definition_.spans.size());
    for (size_t span = 0; span < all.size(); ++span) all[span] = {span, app};
  }
  return all;
}

Bucket& Totals::add_bucket(Series& series, Period period) {
  Bucket& bucket = series.by_start[period.start];
  bucket.span = series.span;
  bucket.app = series.app;
  bucket.period = period;
  return bucket;
}

Bucket* Totals::find_bucket(Series& series, Instant time) {
  if (const auto next = series.by_start.upper_bound(time);
      next != series.by_start.begin() && std::prev(next)->second.period.holds(time))
    return &std::prev(next)->second;
  const Span& span = definition_.spans[series.span];
  const Period period = span.period_of(time, zone_);
  // With another end, if the zone has been changed.
  if (const auto known = series.by_start.find(period.start); known != series.by_start.end())
    return &known->second;
  Bucket& bucket = add_bucket(series, period);
  if (file_.load(bucket) || !span.ends() || !file_.is_past(series.span, period.start))
    return &bucket;
  series.by_start.erase(period.start);
  return nullptr;
}

void Totals::start(const Bucket& bucket, Bucket::Entry& entry) {
  file_.start(entry.kept);
  if (bucket.is_partial) file_.load(bucket, entry);
}

void Totals::unsend(Instant since) {
  const auto mark = [&](const Bucket& saved, const std::vector<Pool::Share>& shares) {
    if (saved.last_news() < since) return;
    Bucket* const bucket = find_bucket(series_of(saved.app).at(saved.span), saved.period.start);
    if (bucket == nullptr) return;
    for (const Pool::Share& share : shares) change(*bucket, share.group, bucket->changed);
  };
  std::string from;
  do file_.read_shares(from, mark);
  while (!from.empty());
}

std::vector<Bucket*> Totals::buckets() {
  std::vector<Bucket*> found;
  for (auto& [app, all] : by_app_) {
    for (Series& series : all) {
      for (auto& [start, bucket] : series.by_start) found.push_back(&bucket);
    }
  }
  return found;
}

void Totals::save(Instant now, bool all) {
  for (auto app = by_app_.begin(); app != by_app_.end();) {
    bool has_buckets = false;
    for (Series& series : app->second) {
      series.recent = nullptr;
      for (auto each = series.by_start.begin(); each != series.by_start.end();) {
        Bucket& bucket = each->second;
        const bool leaves = bucket.period.end <= now && bucket.unsent.empty();
        // One that is listed could be purged from under us.
        if (leaves || all || bucket.listed) file_.save(bucket);
        each = leaves ? series.by_start.erase(each) : std::next(each);
      }
      has_buckets = has_buckets || !series.by_start.empty();
    }
    app = has_buckets ? std::next(app) : by_app_.erase(app);
  }
}

}  // namespace setsuna
