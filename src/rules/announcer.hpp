#pragma once

#include <memory>
#include <string>
#include <vector>

#include "alert_key.hpp"
#include "setsuna/rules/rule.hpp"

namespace setsuna {

/// A rule's actions.
class Announcer {
 public:
  Announcer(const AlertSettings& alert, const RuleContext& context)
      : rule_name_(alert.name.value_or(context.stream.name())),
        has_keys_(!alert.per.empty()),
        keeps_order_(has_keys_ || alert.tells_changes()),
        context_(context) {}

  void add(std::unique_ptr<EventSink> action) { actions_.push_back(std::move(action)); }
  [[nodiscard]] const std::string& rule_name() const { return rule_name_; }
  [[nodiscard]] const std::deque<PastEvent>& recent_events() const { return recent_.events(); }

  /// Completes an event with what is the rule's and the key's, and delivers it.
  void announce(std::string_view key, Event event) {
    event.time = context_.stream.now();
    event.rule = rule_name_;
    event.stream = context_.stream.name();
    event.is_ordered = keeps_order_;
    if (has_keys_) {
      key_text_.clear();
      AlertKey::append_text(key_text_, key);
      event.key = key_text_;
    }
    context_.counters.events.bump();
    event.outcomes = recent_.note(event);
    for (const auto& action : actions_) action->deliver(event);
  }

  void resume(const EventSink::Running& running) {
    for (const auto& action : actions_) action->resume(running);
  }
  void retire(EventSink::Running& running) {
    for (const auto& action : actions_) action->retire(running);
  }
  void suspend() { std::ranges::for_each(actions_, &EventSink::suspend); }

  bool finish() {
    bool complete = true;
    for (const auto& action : actions_) complete = action->finish() && complete;
    return complete;
  }

  void abandon(EventSink::Haste haste) {
    for (const auto& action : actions_) action->abandon(haste);
  }

 private:
  std::string rule_name_;
  bool has_keys_;
  bool keeps_order_;
  RuleContext context_;
  std::vector<std::unique_ptr<EventSink>> actions_;
  std::string key_text_;
  RecentEvents recent_;
};

}  // namespace setsuna
