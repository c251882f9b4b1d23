#include "task_orders.hpp"

#include "setsuna/aggregate/saved.hpp"

namespace setsuna {
namespace {

using State = TaskList::Entry::State;

constexpr std::string_view order_note = "order ";

std::string spell(const TaskOrders::Order& order) {
  std::string text;
  append_key(text, Value(order.sql));
  append_key(text, Value(order.name));
  save_integer(text, static_cast<int64_t>(order.state));
  save_integer(text, order.is_for_all ? 1 : 0);
  return text;
}

TaskOrders::Order read(const std::string& key, std::string_view text) {
  return {key, to_text(take_value(text)), to_text(take_value(text)),
          static_cast<State>(take_integer(text)), take_integer(text) != 0};
}

}  // namespace

TaskOrders::TaskOrders(const state::Notebook& notebook, Pool& pool, TaskList& tasks, Instant now)
    : notebook_(notebook), pool_(pool) {
  for (const auto& [key, note] : notebook_.read(std::string(order_note)))
    known_[key.substr(order_note.size())] = {std::stoll(note.at(0)), note.at(1)};
  for (const auto& [key, decision] : known_) pool_.decide(key, decision);
  for (const TaskList::Entry& entry : tasks.entries()) {
    const auto known = known_.find(entry.key);
    const bool is_by_hand = entry.task && !entry.is_fixed;
    if (known == known_.end()) {
      if (is_by_hand) give(entry, entry.since);
      continue;
    }
    const Order last = read(entry.key, known->second.text);
    if (is_by_hand ? !last.is_for_all || last.state != entry.state
                   : !entry.task && last.is_for_all && last.state != State::removed)
      give(entry, now);
  }
}

void TaskOrders::give(const TaskList::Entry& entry, Instant now) {
  Order order{entry.key, entry.sql, entry.name, entry.state, !entry.is_fixed};
  int64_t version = now.time_since_epoch().count();
  if (const auto last = known_.find(entry.key); last != known_.end()) {
    const Order before = read(entry.key, last->second.text);
    order.is_for_all = order.is_for_all || (before.is_for_all && before.state != State::removed);
    // The clock of the node that gave that one may be ahead of ours.
    version = std::max(version, last->second.version + 1);
  }
  const Pool::Decision decision{version, spell(order)};
  keep(entry.key, decision);
  pool_.decide(entry.key, decision);
}

std::vector<TaskOrders::Order> TaskOrders::learn(const Pool::Decisions& decisions) {
  for (const auto& [key, decision] : decisions) {
    const auto own = known_.find(key);
    if (own == known_.end() || (own->second != decision && own->second.version <= decision.version))
      keep(key, decision);
  }
  std::vector<Order> orders;
  for (const auto& [key, decision] : known_) orders.push_back(read(key, decision.text));
  return orders;
}

void TaskOrders::keep(const std::string& key, const Pool::Decision& decision) {
  known_[key] = decision;
  notebook_.put(std::string(order_note) + key, {std::to_string(decision.version), decision.text});
}

}  // namespace setsuna
