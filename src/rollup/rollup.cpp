#include "setsuna/rollup/rollup.hpp"

#include "pool_member.hpp"
#include "record_times.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/json.hpp"
#include "task_orders.hpp"

namespace setsuna {
namespace {

using Emit = RollupSettings::Emit;
using State = TaskList::Entry::State;

constexpr const char* reading_note = "reading";
constexpr const char* absence_note = "absent";

/// The log may grow to this, and by this for each group in memory, before all is saved early. So
/// that costs little for each record, and a restart has little to replay.
constexpr int64_t least_log_bytes = 64 << 20;
constexpr int64_t log_bytes_per_group = 1024;

std::string name_for(const RollupSettings& settings) {
  return settings.name == RollupSettings().name
             ? "<rollup>"
             : fmt::format("<rollup {}>", lower_ascii(settings.name));
}

std::string cause_of(const Miss& miss, const std::string& time_column) {
  if (miss.kind == Miss::Kind::late)
    return "it is late: the totals of its period are no longer kept";
  if (miss.kind == Miss::Kind::failure) return "an expression failed: " + miss.failure;
  return fmt::format("its {} cannot be read as a time; give its format, or another field",
                     time_column);
}

}  // namespace

Rollup::Rollup(RollupSettings settings, Send send, RollupCounters& counters, Mistakes& mistakes)
    : settings_(std::move(settings)),
      name_(name_for(settings_)),
      send_(std::move(send)),
      counters_(counters),
      times_(std::make_unique<RecordTimes>(settings_.time)) {
  if (settings_.statements.size() > TaskList::most_tasks)
    throw Error("it has more tasks than the limit of {}", TaskList::most_tasks);
  for (const RollupSettings::Statement& statement : settings_.statements)
    mistakes.attempt(statement.place, [&] { TaskList::check(settings_, statement.sql); });
}

Rollup::~Rollup() { misses_.summarize(); }

void Rollup::open(state::Store& store, state::Log& log, std::shared_ptr<Pool> pool, Instant now) {
  log_ = &log;
  notebook_.emplace(store, name_).erase(absence_note);
  replay(now);
  if (!pool) {
    PoolMember::leave(*notebook_, *tasks_);
    start(now);
    save(now);
    return purge(now);
  }
  member_ = std::make_unique<PoolMember>(std::move(pool), settings_, *notebook_, *tasks_);
  start(now);
  orders_ = std::make_unique<TaskOrders>(*notebook_, member_->pool(), *tasks_, now);
}

void Rollup::open(Instant now) {
  scratch_.open_temporary();
  notebook_.emplace(scratch_, name_);
  load();
  start(now);
}

void Rollup::tell_of_absence(const std::string& name, const state::Notebook& notebook) {
  if (notebook.find(absence_note)) return;
  notebook.put(absence_note, {""});
  report(fmt::format(
      "warning: the file no longer has {}; its tasks and totals wait for a block of that name",
      name));
}

void Rollup::start(Instant now) {
  take_fixed_tasks(now);
  if (settings_.emit != Emit::at_end) plan_flush(now);
  take_stock();
}

void Rollup::load() {
  times_ = std::make_unique<RecordTimes>(settings_.time);
  tasks_.emplace(settings_, *notebook_);
}

/// The log is read as it was when it was written, though the file may have changed since.
void Rollup::replay(Instant now) {
  const state::Note wanted = settings_.reading();
  const state::Note earlier = notebook_->find(reading_note).value_or(wanted);
  settings_.set_reading(earlier);
  load();
  log_->replay([&](const Batch& batch) {
    Misses told_before;
    count(batch, {}, told_before);
  });
  save(now);
  notebook_->put(reading_note, wanted);
  settings_.set_reading(wanted);
  if (earlier != wanted) load();
}

void Rollup::take_fixed_tasks(Instant now) {
  std::vector<const TaskList::Entry*> fixed;
  for (const RollupSettings::Statement& statement : settings_.statements) {
    TaskList::Entry& entry = tasks_->add(statement.sql, sql::Spelling::rollup, now);
    if (!std::exchange(entry.is_fixed, true)) tasks_->save(entry);
    fixed.push_back(&entry);
  }
  for (TaskList::Entry& entry : tasks_->entries()) {
    if (!entry.is_fixed || !entry.task || std::ranges::count(fixed, &entry) > 0) continue;
    remove(entry, now);
    tasks_->save(entry);
  }
}

bool Rollup::keep(const Batch& batch, const Lineage& lineage) {
  Misses misses;
  if (!count(batch, lineage, misses)) return false;
  if (log_ != nullptr) log_->add(batch);
  counters_.records.bump(batch.view().size());
  if (!misses.empty()) pass_on(batch, misses, lineage);
  return true;
}

/// Returns whether any task has read it.
bool Rollup::count(const Batch& batch, const Lineage& lineage, Misses& misses) {
  std::span<const Instant> times;
  for (const TaskList::Entry& entry : tasks_->entries()) {
    const auto app = entry.state == State::running ? entry.task->app_for(batch.tag) : std::nullopt;
    if (!app) continue;
    if (times.empty()) times = times_->of(batch);
    entry.task->count(batch, *app, times, lineage, misses);
  }
  return !times.empty();
}

void Rollup::pass_on(const Batch& batch, const Misses& misses, const Lineage& lineage) {
  std::vector<uint32_t> indexes;
  std::vector<std::string> causes;
  for (const auto& [index, miss] : misses) {
    (miss.kind == Miss::Kind::late ? counters_.late : counters_.failed).bump();
    indexes.push_back(index);
    causes.push_back(cause_of(miss, times_->column()));
  }
  std::string first;
  JsonRecordWriter().append(first, {batch.columns, batch.view(), indexes[0]});
  misses_.add(fmt::format("{}: {} not counted: {}\n  {}", name_,
                          count_of(std::ssize(indexes), "record"), causes[0], excerpt(first)));
  // They have been to the label for bad records, and would only come back from it.
  if (batch.is_bad) return;
  Batch bad = with_errors(editor_.select(batch, indexes),
                          [&](uint32_t index) { return Field{causes[index]}; });
  bad.is_bad = true;
  send_(std::move(bad), lineage);
}

bool Rollup::has_long_log() const {
  return log_ != nullptr && (log_->bytes() > most_log_bytes_ || log_->crowds_disk());
}

Instant Rollup::due() const {
  if (has_long_log() || (member_ && member_->pool().has_news())) return {};
  return member_ && member_->is_busy() ? Instant::max() : next_flush_;
}

bool Rollup::is_due(const Bucket& bucket, Instant now) const {
  return settings_.emit == Emit::changes || settings_.quiet_at(bucket.last_news()) <= now;
}

void Rollup::plan_flush(Instant now) {
  next_flush_ = member_ ? member_->flush_after(now) : now + settings_.flush_interval;
}

void Rollup::wake(Instant now) {
  if (member_) take_news(now);
  // No row can be sent until it has repeated all, so that goes first.
  if (member_) member_->repeat_some(now);
  const bool flushes = now >= next_flush_ && !(member_ && member_->is_busy());
  if (flushes) {
    if (member_) member_->start_flush(now);
    plan_flush(now);
    flush(now, Flush::usual,
          [&](const Task& /*task*/, const Bucket& bucket) { return is_due(bucket, now); });
  } else {
    // It may have more groups by now, and so room for a longer log.
    take_stock();
  }
  if (flushes || has_long_log()) {
    save(now);
    purge(now);
    take_stock();
  }
}

bool Rollup::close(Instant now, Sequel sequel) {
  const bool has_sent = flush(now, sequel == Sequel::successor ? Flush::usual : Flush::last,
                              [&](const Task& /*task*/, const Bucket& bucket) {
                                return log_ == nullptr || sequel == Sequel::nothing ||
                                       is_due(bucket, now) ||
                                       (sequel == Sequel::exit && bucket.period.end <= now);
                              });
  if (log_ != nullptr) save(now);
  return member_ ? close_pool(now, sequel) : has_sent;
}

/// Returns whether it has chosen any bucket. A pool gets all, and knows when their rows are due.
bool Rollup::flush(Instant now, Flush kind, const Choose& is_wanted) {
  std::vector<std::pair<Task*, Bucket*>> chosen;
  for (const TaskList::Entry& entry : tasks_->entries()) {
    for (Bucket* bucket : entry.task ? entry.task->totals().buckets() : std::vector<Bucket*>()) {
      if (!bucket->unsent.empty() && (member_ || is_wanted(*entry.task, *bucket)))
        chosen.emplace_back(entry.task.get(), bucket);
    }
  }
  std::ranges::stable_sort(chosen, {}, [](const auto& each) { return each.second->period.start; });
  for (const auto& [task, bucket] : chosen)
    member_ ? member_->offer(*task, *bucket, now, kind == Flush::last)
            : send_rows(*task, *bucket, now);
  return !chosen.empty();
}

void Rollup::send_rows(Task& task, Bucket& bucket, Instant now) {
  Lineage lineage = task.lineage();
  lineage.push_back(name_);
  for (Batch& rows : task.take_rows(bucket, now)) {
    counters_.rows.bump(rows.view().size());
    send_(std::move(rows), lineage);
  }
}

void Rollup::save(Instant now) {
  for (const TaskList::Entry& entry : tasks_->entries()) {
    if (entry.task) entry.task->totals().save(now, log_ != nullptr);
  }
  log_ != nullptr ? log_->cut() : scratch_.commit();
}

/// It has just been saved. With a pool, what has been offered may not have been sent yet.
void Rollup::purge(Instant now) {
  const Instant until = std::min(now - settings_.retain, member_ ? member_->sent_until() : now);
  for (const TaskList::Entry& entry : tasks_->entries()) {
    if (entry.task) entry.task->totals().purge(until);
  }
  tasks_->purge(until);
  if (member_) member_->stir();
}

void Rollup::take_stock() {
  int64_t groups = 0;
  for (const TaskList::Entry& entry : tasks_->entries()) {
    if (!entry.task) continue;
    for (const Bucket* bucket : entry.task->totals().buckets())
      groups += static_cast<int64_t>(bucket->groups.size());
  }
  most_log_bytes_ = least_log_bytes + groups * log_bytes_per_group;
  counters_.tasks.set(static_cast<int64_t>(tasks_->size()));
  counters_.groups.set(groups);
}

// The log is replayed for the tasks that the notes have, so it is cut whenever those change.

TaskList::Entry& Rollup::add(std::string_view sql, sql::Spelling spelling, const std::string* name,
                             Instant now) {
  if (tasks_->size() >= TaskList::most_tasks && tasks_->find(sql, spelling) == nullptr)
    throw Error("it has {} tasks, the limit", TaskList::most_tasks);
  TaskList::Entry& entry = tasks_->add(sql, spelling, now);
  if (name != nullptr) entry.name = *name;
  if (orders_) orders_->give(entry, now);
  save_change(entry, now);
  return entry;
}

void Rollup::set_state(TaskList::Entry& entry, State state, Instant now) {
  if (state == State::removed) remove(entry, now);
  entry.state = state;
  if (orders_) orders_->give(entry, now);
  save_change(entry, now);
}

void Rollup::save_change(const TaskList::Entry& entry, Instant now) {
  tasks_->save(entry);
  save(now);
  take_stock();
  if (member_) member_->stir();
}

void Rollup::remove(TaskList::Entry& entry, Instant now) {
  flush(now, Flush::usual,
        [&](const Task& task, const Bucket& /*bucket*/) { return &task == entry.task.get(); });
  if (member_) member_->end_task(*entry.task);
  entry.task->totals().save(now, true);
  entry.task.reset();
  entry.state = State::removed;
  entry.since = now;
}

std::vector<Batch> Rollup::latest_rows(const TaskList::Entry& entry, Instant now) const {
  std::vector<Batch> batches = member_ ? std::vector<Batch>() : entry.task->unsent_rows(now);
  std::ranges::copy(entry.task->sent_rows(), std::back_inserter(batches));
  return batches;
}

std::string Rollup::save_names(const TaskList::Entry& entry) {
  std::vector<std::string> names = entry.task->definition().save_names;
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return join(names, ",");
}

}  // namespace setsuna
