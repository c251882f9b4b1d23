#include "pool_member.hpp"

namespace setsuna {
namespace {

using namespace std::chrono_literals;

constexpr size_t most_shares_in_offer = 1000;
constexpr size_t most_bytes_in_offer = 4UL << 20;
constexpr Duration closing_patience = 5s;

}  // namespace

PoolMember::PoolMember(std::shared_ptr<Pool> pool, const RollupSettings& settings,
                       const state::Notebook& notebook, TaskList& tasks)
    : pool_(std::move(pool)), settings_(settings), notebook_(notebook), tasks_(tasks) {}

Instant PoolMember::flush_after(Instant time) const {
  return time + settings_.flush_interval - time.time_since_epoch() % settings_.flush_interval;
}

/// For the other nodes to store their shares of one flush.
Duration PoolMember::grace() const { return std::min<Duration>(settings_.flush_interval / 2, 1s); }

Pool::Offer PoolMember::terms_for(const Bucket& bucket, Instant now) const {
  const bool ends = bucket.period.end != Instant::max();
  Pool::Offer terms{.delay = grace(), .postpones = settings_.emit == RollupSettings::Emit::final};
  if (terms.postpones && ends)
    terms.delay += std::max(flush_after(settings_.quiet_at(bucket.last_news()) - 1ms) - now, 0ms);
  // No node may still have a share of a row that the pool has forgotten.
  if (ends)
    terms.life =
        std::max(bucket.period.end - now + settings_.retain, settings_.retain) + terms.delay + 1min;
  return terms;
}

void PoolMember::offer(Task& task, Bucket& bucket, Instant now, bool is_last) {
  Pool::Offer terms = terms_for(bucket, now);
  if (is_last && bucket.period.end <= now) {
    terms.delay = grace();
    terms.postpones = false;
  }
  add_offers(task, task.take_shares(bucket), std::move(terms));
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
  for (const auto& [key, rows] : by_task) {
    const std::shared_ptr<Task> task = task_of(key);
    if (!task) continue;
    std::map<std::string, Bucket> buckets;
    for (const Pool::Claim::Row* row : rows) {
      try {
        task->totals().file().merge(row->row, row->shares, buckets);
      } catch (const std::exception& error) {
        damage_.add(fmt::format("a row of task {} is not sent, as a share of it is damaged: {}",
                                key, error.what()));
      }
    }
    for (auto& [id, bucket] : buckets) send(*task, bucket);
  }
  has_claim_ = true;
  stir();
}

void PoolMember::start_repeating() {
  to_repeat_.clear();
  cursor_.clear();
  for (const TaskList::Entry& entry : tasks_.entries()) to_repeat_.push_back(entry.key);
  stir();
}

void PoolMember::repeat_some(Instant now) {
  while (!to_repeat_.empty() && !is_busy()) {
    const std::shared_ptr<Task> task = task_of(to_repeat_.front());
    const auto add = [&](const Bucket& bucket, std::vector<Pool::Share> shares) {
      Pool::Offer terms = terms_for(bucket, now);
      terms.is_repeat = true;
      add_offers(*task, std::move(shares), std::move(terms));
    };
    task ? task->totals().file().read_shares(cursor_, most_shares_in_offer, add) : cursor_.clear();
    if (cursor_.empty()) to_repeat_.pop_front();
    stir();
  }
}

void PoolMember::committed() {
  if (!offers_.empty()) pool_->offer(std::exchange(offers_, {}));
  if (std::exchange(has_claim_, false)) pool_->release();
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
