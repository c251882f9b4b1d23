#include "task.hpp"

#include "record_times.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/random_id.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/key.hpp"
#include "setsuna/record/zone.hpp"

namespace setsuna {
namespace {

constexpr size_t enough_latest_rows = 200;

/// For a tag of one part, and for a stream.
constexpr std::string_view default_app = "default";

constexpr uint32_t lookahead = 32;
/// With fewer, a bucket's groups are in the cache.
constexpr size_t many_groups = 20'000;

std::string_view take_last_part(std::string_view& tag) {
  const size_t dot = tag.rfind('.');
  const std::string_view part = tag.substr(dot + 1);
  tag = tag.substr(0, dot == std::string_view::npos ? 0 : dot);
  return part;
}

}  // namespace

Task::Task(Definition definition, const std::string& key, const RollupSettings& settings,
           const state::Notebook& notebook)
    : definition_(std::move(definition)),
      settings_(settings),
      zone_(find_zone_or_local(settings.time.zone)),
      notebook_(notebook),
      task_key_(key),
      lineage_key_(key + 'l'),
      formulas_(zone_),
      rows_(definition_, zone_),
      totals_(notebook, definition_, key, zone_),
      lineage_(notebook.find(lineage_key_).value_or(Lineage())),
      arguments_(definition_.statement.totals.size()),
      joined_(arguments_.size()) {
  const sql::RollupStatement& statement = definition_.statement;
  for (const auto& [name, pattern] : settings.streams) {
    if (same_name(name, statement.table)) tags_.emplace(pattern);
  }
  if (!settings.has_tags && (!tags_ || !statement.apps.empty()))
    throw Error("here the only table is {}, and there are no apps", settings.streams.at(0).first);

  if (statement.where) formulas_.add_condition(*statement.where);
  for (const std::string& text : statement.keys) formulas_.add_value(text);
  for (const auto& total : statement.totals) {
    total.kind->make_tally(Value(total.setting));
    for (const std::string& text : total.arguments) formulas_.add_value(text);
  }
  Columns named = formulas_.named_columns();
  for (const std::string& name : statement.last_fields) {
    if (!has_name(named, name)) named.push_back(name);
  }
  if (settings.time.column && !same_name(*settings.time.column, time_name))
    named.push_back(*settings.time.column);
  awaited_.emplace("the rollup of " + statement.table, std::move(named));
}

std::string Task::author() const {
  const std::string note = task_key_ + 'a';
  if (const auto known = notebook_.find(note)) return known->at(0);
  std::string id = random_id();
  notebook_.put(note, {id});
  return id;
}

std::optional<std::string> Task::app_for(std::string_view tag) const {
  const sql::RollupStatement& statement = definition_.statement;
  std::string_view rest = tag;
  const std::string_view table = take_last_part(rest);
  if (tags_ ? !tags_->fits(tag) : !same_name(table, statement.table)) return std::nullopt;
  const std::string_view app = rest.empty() ? default_app : take_last_part(rest);
  if (!statement.apps.empty() && std::ranges::count(statement.apps, app) == 0) return std::nullopt;
  return std::string(tags_ ? default_app : app);
}

void Task::count(const Batch& batch, const std::string& app, std::span<const Instant> times,
                 const Lineage& lineage, Misses& misses) {
  for (const std::string& maker : lineage) {
    if (std::ranges::count(lineage_, maker) > 0) continue;
    lineage_.push_back(maker);
    notebook_.put(lineage_key_, lineage_);
  }
  awaited_->see(batch);
  formulas_.start(batch);
  std::vector<Totals::Series>& all_series = totals_.series_of(app);
  const Instant now = batch.view().time(batch.view().size() - 1);
  for (uint32_t index = 0; index < times.size(); ++index) {
    if (index % lookahead == 0)
      prefetch(all_series, index, std::min<size_t>(index + lookahead, times.size()));
    try {
      if (!read(index)) continue;
    } catch (const Error& error) {
      misses.emplace(index, Miss{Miss::Kind::failure, error.what()});
      continue;
    }
    if (times[index] == RecordTimes::unreadable) {
      misses.emplace(index, Miss{Miss::Kind::no_time});
      continue;
    }
    for (Totals::Series& series : all_series) {
      if (Bucket* const bucket = totals_.bucket_at(series, times[index])) {
        add(totals_.change(*bucket, key_, now), index, times[index], now);
      } else {
        misses.emplace(index, Miss{Miss::Kind::late});
      }
    }
  }
  copy_last_records(batch);
}

/// Asks for the memory of the groups that these records will probably need, all at once.
void Task::prefetch(const std::vector<Totals::Series>& all_series, uint32_t first, size_t end) {
  const auto is_large = [](const Totals::Series& series) {
    return series.recent != nullptr && series.recent->groups.size() > many_groups;
  };
  if (std::ranges::none_of(all_series, is_large)) return;
  absl::InlinedVector<size_t, lookahead> hashes;
  try {
    for (uint32_t index = first; index < end; ++index) {
      if (read_key(index)) hashes.push_back(KeyMap<Group>::hash_of(key_));
    }
  } catch (const Error&) {
    // It is told when that record is counted.
  }
  for (const Totals::Series& series : all_series) {
    if (is_large(series)) series.recent->prefetch(hashes);
  }
}

// These two return whether it passes.

bool Task::read_key(uint32_t index) {
  if (!formulas_.passes(index)) return false;
  key_.clear();
  for (size_t formula = 0; formula < definition_.statement.keys.size(); ++formula)
    append_key(key_, formulas_.value(formula, index));
  return true;
}

bool Task::read(uint32_t index) {
  if (!read_key(index)) return false;
  const sql::RollupStatement& statement = definition_.statement;
  size_t formula = statement.keys.size();
  for (size_t i = 0; i < arguments_.size(); ++i) {
    const sql::RollupStatement::Total& total = statement.totals[i];
    if (total.arguments.size() == 1) {
      arguments_[i] = total.kind->input(formulas_.value(formula++, index));
      continue;
    }
    bool has_value = false;
    joined_[i].clear();
    for (const size_t end = formula + total.arguments.size(); formula < end; ++formula) {
      const Value part = formulas_.value(formula, index);
      has_value = has_value || !part.is_null();
      append_key(joined_[i], part);
    }
    arguments_[i] = has_value ? Value(joined_[i]) : Value();
  }
  return true;
}

void Task::add(Group& group, uint32_t index, Instant time, Instant arrival) {
  ++group.records;
  for (size_t i = 0; i < arguments_.size(); ++i) {
    if (arguments_[i].is_null()) continue;
    definition_.statement.totals[i].kind->ordered
        ? group.tallies[i]->add_in_order(arguments_[i], time, arrival)
        : group.tallies[i]->add(arguments_[i], time);
  }
  if (!group.last || time < group.last->time) return;
  group.last->time = time;
  group.last->arrival = arrival;
  if (!std::exchange(group.last->index, index)) newest_.push_back(group.last.get());
}

void Task::copy_last_records(const Batch& batch) {
  for (Group::Last* last : newest_) {
    builder_.add_all(batch.view(), *std::exchange(last->index, std::nullopt));
    builder_.end_record(last->time);
    last->record = builder_.finish(batch.columns);
  }
  newest_.clear();
}

void Task::remember(const Batch& rows) {
  sent_count_ += sent_.emplace_front(rows).view().size();
  for (; sent_count_ - sent_.back().view().size() >= enough_latest_rows; sent_.pop_back())
    sent_count_ -= sent_.back().view().size();
}

std::vector<Batch> Task::unsent_rows(Instant now) {
  std::vector<Bucket*> buckets = totals_.buckets();
  std::ranges::stable_sort(buckets, std::greater(),
                           [](const Bucket* each) { return each->period.start; });
  std::vector<Batch> batches;
  size_t room = enough_latest_rows;
  for (const Bucket* bucket : buckets) {
    const std::span unsent = std::span(bucket->unsent).first(std::min(room, bucket->unsent.size()));
    if (unsent.empty()) continue;
    room -= unsent.size();
    std::ranges::move(rows_.preview(*bucket, {unsent.begin(), unsent.end()}, now),
                      std::back_inserter(batches));
  }
  return batches;
}

std::vector<Batch> Task::take_rows(Bucket& bucket, Instant now) {
  std::vector<Batch> batches = rows_.write(bucket, std::exchange(bucket.unsent, {}), now);
  const std::string tag =
      fmt::format("{}{}.{}", settings_.tag_prefix, bucket.app,
                  definition_.save_name(bucket.span, bucket.period.start, zone_));
  for (Batch& batch : batches) batch.tag = tag;
  if (!batches.empty()) remember(batches.front());
  bucket.end_round();
  return batches;
}

std::vector<Pool::Share> Task::take_shares(Bucket& bucket) {
  std::vector<Pool::Share> shares = totals_.file().shares_of(bucket);
  bucket.end_round();
  return shares;
}

}  // namespace setsuna
