// The members of Rollup that only one with a pool needs.

#include "pool_member.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/rollup/rollup.hpp"
#include "task_orders.hpp"

namespace setsuna {

bool Rollup::awaits_commit() const { return member_->awaits_commit(); }

void Rollup::committed() { member_->committed(); }

void Rollup::set_room(bool has_room) { member_->set_room(has_room); }

void Rollup::learn_tasks(Instant now, Duration deadline) {
  if (member_->pool().catch_up(std::nullopt, deadline)) wake(now);
}

void Rollup::take_news(Instant now) {
  const Pool::News news = member_->pool().take_news();
  if (news.decisions) obey_orders(*news.decisions, now);
  if (news.claim)
    member_->merge(*news.claim, [&](Task& task, Bucket& bucket) { send_rows(task, bucket, now); });
  if (news.wants_all_shares) member_->start_repeating();
}

void Rollup::obey_orders(const Pool::Decisions& decisions, Instant now) {
  using State = TaskList::Entry::State;
  for (const TaskOrders::Order& order : orders_->learn(decisions)) {
    TaskList::Entry* entry = tasks_->find(order.key);
    const bool removes = order.state == State::removed;
    const bool is_news = entry == nullptr
                             ? order.is_for_all && !removes
                             : !(removes && entry->is_fixed) &&
                                   (entry->state != order.state || entry->name != order.name);
    if (!is_news) continue;
    try {
      if (entry == nullptr) entry = &tasks_->add(order.sql, sql::Spelling::rollup, now);
    } catch (const Error& error) {
      report(fmt::format("{} cannot run a task that another node has added: {}\n  {}", name_,
                         error.what(), excerpt(order.sql)));
      continue;
    }
    if (removes) remove(*entry, now);
    entry->state = order.state;
    entry->name = order.name;
    save_change(*entry, now);
  }
}

/// Returns whether there is more to do after the next commit.
bool Rollup::close_pool(Instant now, Sequel sequel) {
  if (standing_ == Standing::gone) return false;
  if (std::exchange(standing_, Standing::leaving) == Standing::member &&
      sequel == Sequel::nothing) {
    for (const TaskList::Entry& entry : tasks_->entries()) {
      if (entry.task) member_->end_task(*entry.task);
    }
  }
  if (!member_->catch_up()) {
    standing_ = Standing::gone;
    report(
        fmt::format("{}: the cluster may lack some of its totals until it next runs here", name_));
    return false;
  }
  take_news(now);
  member_->repeat_some(now);
  return member_->awaits_commit();
}

}  // namespace setsuna
