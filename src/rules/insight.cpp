#include "setsuna/rules/insight.hpp"

namespace setsuna {

PastEvent& RecentEvents::add(const Event& event) {
  static constexpr size_t longest = 2000;
  const auto start_of = [](std::string_view text) {
    return std::string(text.substr(0, longest)) + (text.size() > longest ? "…" : "");
  };
  records_.append(json_.erase(), event.record.record());
  if (events_.size() == most) events_.pop_back();
  return events_.emplace_front(PastEvent{event.time, event.state, event.suppressed,
                                         start_of(event.key.value_or("")), start_of(event.cause),
                                         start_of(json_), start_of(event.rows)});
}

}  // namespace setsuna
