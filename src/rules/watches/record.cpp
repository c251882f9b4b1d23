#include "alarm.hpp"
#include "setsuna/base/duration.hpp"
#include "timed_keys.hpp"
#include "watch.hpp"

namespace setsuna {
namespace {

/// A key's queries are asked again each second at first, and later after this share of the time for
/// which it has been quiet. So a record costs a few hundred asks at most, however long the window.
constexpr Duration least_pause = std::chrono::seconds(1);
constexpr int pauses_in_quiet_time = 60;

class RecordWatch final : public Watch {
 public:
  explicit RecordWatch(const WatchContext& context)
      : Watch(context),
        policy_(context.alert, context.rule.counters),
        asks_again_(!context.questions.empty() &&
                    (context.alert.on_change || context.alert.hold_for)) {}

  void observe(Row record, bool matched) override {
    const std::string& key = context().key.of(record);
    Entry* entry = matched ? &keys_.find_or_add(key) : keys_.find(key);
    if (entry == nullptr) return;
    State& state = entry->second;
    state.record = record;
    state.heard = state.asked = now();
    tell(*entry, matched ? state.alarm.match(now(), policy_) : state.alarm.miss(policy_));
    schedule(*entry);
  }

  [[nodiscard]] Instant due() const override { return keys_.due(); }

  void wake(Instant /*next*/) override {
    while (Entry* entry = keys_.take_due(now())) {
      if (entry->second.alarm.phase() != Alarm::Phase::quiet && next_look(entry->second) <= now())
        look_again(*entry);
      schedule(*entry);
    }
  }

 private:
  struct State {
    Alarm alarm;
    /// Its last. Unless the alarm is quiet, that is a match, and the window still has it.
    std::optional<Row> record;
    Instant heard;
    Instant asked;
  };
  using Entry = TimedKeys<State>::Entry;

  [[nodiscard]] Instant quiet_at(const State& state) const {
    return state.heard + context().rule.stream.length();
  }

  [[nodiscard]] Instant next_look(const State& state) const {
    const Instant next = std::min(quiet_at(state), state.alarm.next_news(policy_));
    if (!asks_again_) return next;
    const Duration pause = (state.asked - state.heard) / pauses_in_quiet_time;
    return std::min(next, state.asked + std::max(least_pause, pause - pause % least_pause));
  }

  void schedule(Entry& entry) {
    const State& state = entry.second;
    if (state.alarm.phase() != Alarm::Phase::quiet) return keys_.wake_by(entry, next_look(state));
    const Instant needed = state.alarm.needed_until(quiet_at(state));
    needed > now() ? keys_.wake_by(entry, needed) : keys_.erase(entry);
  }

  void look_again(Entry& entry) {
    State& state = entry.second;
    state.asked = now();
    if (now() >= quiet_at(state)) {
      const Duration length = context().rule.stream.length();
      return tell(entry, state.alarm.miss(policy_), "no record for " + format_duration(length));
    }
    // A failure is no miss, so what the last answer said still holds.
    const bool held = context().questions.hold(*state.record).value_or(true);
    tell(entry, held ? state.alarm.persist(now(), policy_) : state.alarm.miss(policy_),
         held ? "" : "the query no longer holds");
  }

  void tell(const Entry& entry, std::optional<Alarm::News> news, std::string_view cause = "") {
    if (!news) return;
    Event event{news->state, news->suppressed, *entry.second.record, "", cause};
    if (news->state != Event::State::resolved) event.rows = context().questions.rows();
    context().announcer.announce(entry.first, event);
  }

  Alarm::Policy policy_;
  bool asks_again_;
  TimedKeys<State> keys_;
};

}  // namespace

std::unique_ptr<Watch> make_record_watch(const WatchContext& context) {
  return std::make_unique<RecordWatch>(context);
}

}  // namespace setsuna
