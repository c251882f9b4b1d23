#include "pool_member.hpp"

namespace setsuna {
namespace {

using namespace std::chrono_literals;

constexpr size_t most_shares_in_offer = 1000;
constexpr size_t most_bytes_in_offer = 4UL << 20;
constexpr Duration closing_patience = 5s;
/// For a row that has been claimed to be sent, by whichever node.
constexpr Duration sending_time = 1min;
constexpr const char* pooled_note = "pooled";

}  // namespace

PoolMember::PoolMember(std::shared_ptr<Pool> pool, const RollupSettings& settings,
                       const state::Notebook& notebook, TaskList& tasks)
    : pool_(std::move(pool)),
      settings_(settings),
      notebook_(notebook),
      tasks_(tasks),
      sent_until_(sent_until(notebook).value_or(Instant::min())) {
  notebook_.put(pooled_note, {std::to_string(sent_until_.time_since_epoch().count())});
}

std::optional<Instant> PoolMember::sent_until(const state::Notebook& notebook) {
  const auto note = notebook.find(pooled_note);
  return note ? std::optional(Instant(Duration(std::stoll(note->at(0))))) : std::nullopt;
}

void PoolMember::leave(const state::Notebook& notebook, TaskList& tasks) {
  const std::optional<Instant> since = sent_until(notebook);
  if (!since) return;
  for (const TaskList::Entry& entry : tasks.entries()) {
    if (entry.task) entry.task->totals().unsend(*since);
  }
  notebook.erase(pooled_note);
}

// A row is due within two flushes of its last news, even with emit final.
void PoolMember::start_flush(Instant now) {
  const std::optional<Instant> last = std::exchange(last_flush_, now);
  if (!last || !has_room_ || !to_repeat_.empty() || !pool_->is_settled()) return;
  endings_.clear();
  sent_until_ = *last - 2 * settings_.flush_interval - sending_time;
  notebook_.put(pooled_note, {std::to_string(sent_until_.time_since_epoch().count())});
}

Instant PoolMember::flush_after(Instant time) const {
  return time + settings_.flush_interval - time.time_since_epoch() % settings_.flush_interval;
}

/// For the other nodes to store their shares of one flush.
Duration PoolMember::grace() const { return std::min<Duration>(settings_.flush_interval / 2, 1s); }

Pool::Offer PoolMember::terms_for(const Bucket& bucket, Instant now, bool waits) const {
  Pool::Offer terms{.bucket = BucketFile::id_of(bucket), .delay = grace()};
  if (bucket.period.end == Instant::max()) return terms;
  if (waits && settings_.emit == RollupSettings::Emit::final) {
    terms.timing = Pool::Offer::Timing::at_the_earliest;
    terms.delay += std::max(flush_after(settings_.quiet_at(bucket.last_news()) - 1ms) - now, 0ms);
  }
  // It outlasts the nodes' own, so that no later share is merged without the others.
  terms.life = std::max(bucket.period.end - now, 0ms) + settings_.retain +
               4 * settings_.flush_interval + 2 * sending_time;
  return terms;
}

void PoolMember::offer(Task& task, Bucket& bucket, Instant now, bool is_last) {
  const bool waits = !is_last || bucket.period.end > now;
  add_offers(task, task.take_shares(bucket), terms_for(bucket, now, waits));
}

void PoolMember::end_task(const Task& task) {
  if (settings_.emit != RollupSettings::Emit::final) return;
  offers_.push_back(endings_.emplace_back(
      Pool::Offer{.task = task.key(), .timing = Pool::Offer::Timing::all_now}));
  stir();
}

void PoolMember::add_offers(Task& task, std::vector<Pool::Share> shares, Pool::Offer terms) {
  terms.task = task.key();
  terms.author = task.author();
  for (auto share = shares.begin(); share != shares.end();) {
    std::vector<Pool::Share>& some = offers_.emplace_back(terms).shares;
    for (size_t bytes = 0;
         share != shares.end() && some.size() < most_shares_in_offer && bytes < most_bytes_in_offer;
         ++share)
      bytes += some.emplace_back(std::move(*share)).totals.size();
  }
  stir();
}

std::shared_ptr<Task> PoolMember::task_of(const std::string& key) const {
  const auto entry = std::ranges::find(tasks_.entries(), key, &TaskList::Entry::key);
  if (entry == tasks_.entries().end()) return nullptr;
  return entry->task ? entry->task
                     : std::make_shared<Task>(Definition(entry->sql, sql::Spelling::rollup), key,
                                              settings_, notebook_);
}

void PoolMember::merge(const Pool::Claim& claim, const Send& send) {
  std::map<std::string, std::vector<const Pool::Claim::Row*>> by_task;
  for (const Pool::Claim::Row& row : claim.rows) by_task[row.task].push_back(&row);
  claim_ = true;
  for (const auto& [key, rows] : by_task) {
    const std::shared_ptr<Task> task = task_of(key);
    if (!task) {
      claim_ = false;
      continue;
    }
    std::map<std::string, Bucket> buckets;
    for (const Pool::Claim::Row* row : rows) {
      try {
        task->totals().file().merge(*row, buckets);
      } catch (const std::exception& error) {
        damage_.add(fmt::format("a row of task {} is not sent, as a share of it is damaged: {}",
                                key, error.what()));
      }
    }
    for (auto& [id, bucket] : buckets) send(*task, bucket);
  }
  stir();
}

void PoolMember::start_repeating() {
  to_repeat_.clear();
  cursor_.clear();
  offers_.insert(offers_.end(), endings_.begin(), endings_.end());
  for (const TaskList::Entry& entry : tasks_.entries()) to_repeat_.push_back(entry.key);
  stir();
}

void PoolMember::repeat_some(Instant now) {
  while (!to_repeat_.empty() && !is_busy()) {
    const std::shared_ptr<Task> task = task_of(to_repeat_.front());
    const auto add = [&](const Bucket& bucket, std::vector<Pool::Share> shares) {
      Pool::Offer terms = terms_for(bucket, now, tasks_.find(task->key()) != nullptr);
      terms.kind = bucket.last_news() < sent_until_ ? Pool::Offer::Kind::old_repeat
                                                    : Pool::Offer::Kind::repeat;
      add_offers(*task, std::move(shares), std::move(terms));
    };
    task ? task->totals().file().read_shares(cursor_, add) : cursor_.clear();
    if (cursor_.empty()) to_repeat_.pop_front();
    stir();
  }
}

void PoolMember::committed() {
  if (!offers_.empty()) pool_->offer(std::exchange(offers_, {}));
  if (const auto is_done = std::exchange(claim_, std::nullopt)) pool_->release(*is_done);
  awaits_commit_ = false;
  tell_tasks();
}

void PoolMember::set_room(bool has_room) {
  if (std::exchange(has_room_, has_room) != has_room) tell_tasks();
}

/// Until it has repeated its own shares, rows could lack them.
void PoolMember::tell_tasks() const {
  std::vector<std::string> keys;
  for (const TaskList::Entry& entry : tasks_.entries()) {
    if (has_room_ && to_repeat_.empty()) keys.push_back(entry.key);
  }
  pool_->set_tasks(std::move(keys));
}

bool PoolMember::catch_up() {
  deadline_ = deadline_.value_or(steady_time() + closing_patience);
  return steady_time() < *deadline_ && (awaits_commit_ || pool_->catch_up(grace(), *deadline_));
}

}  // namespace setsuna
