#include "alarm.hpp"
#include "setsuna/base/duration.hpp"
#include "timed_keys.hpp"
#include "watch.hpp"

namespace setsuna {
namespace {

/// Its alarms are told that a silence is a match, and that a matching record is a miss.
class AbsenceWatch final : public Watch {
 public:
  explicit AbsenceWatch(const WatchContext& context)
      : Watch(context), policy_(context.alert, context.rule.counters) {
    const AlertSettings& alert = context.alert;
    if (alert.per.empty()) expected_.emplace_back();
    if (alert.expect)
      expected_ = at_place("--expect", [&] { return read_keys(*alert.expect, alert.per); });
  }

  void start() override {
    for (const std::string& key : std::exchange(expected_, {})) {
      Entry& entry = keys_.find_or_add(key);
      entry.second.is_expected = true;
      hear(entry);
    }
  }

  void observe(Row record, bool matched) override {
    const std::string& key = context().key.of(record);
    Entry* entry = keys_.find(key);
    if (entry == nullptr) {
      if (!AlertKey::lacks_a_value(key)) hear(keys_.find_or_add(key));
      return;
    }
    entry->second.seen = listening_time();
    if (!matched) return;
    if (const auto news = entry->second.alarm.miss(policy_)) {
      context().announcer.announce(
          key, {news->state, news->suppressed, record, context().questions.rows()});
    }
    hear(*entry);
  }

  [[nodiscard]] Instant due() const override { return keys_.due(); }

  void wake(Instant /*next*/) override {
    const AlertSettings& alert = context().alert;
    while (Entry* entry = keys_.take_due(now())) {
      State& state = entry->second;
      if (forgotten_at(state) <= now()) {
        tell(*entry, state.alarm.miss(policy_), "forgotten after ", *alert.forget);
        keys_.erase(*entry);
        continue;
      }
      if (silent_at(state) <= now())
        tell(*entry, state.alarm.match(now(), policy_), "no record for ", *alert.absent);
      schedule(*entry);
    }
  }

  void excuse(Duration held) override { held_ = held; }

 private:
  struct State {
    Alarm alarm;
    /// On the listening clock: its last match or else its first record, and its last record.
    Instant heard;
    Instant seen;
    bool is_expected = false;
  };
  using Entry = TimedKeys<State>::Entry;

  /// A clock that stands while the input is held back.
  Instant listening_time() { return listened_ = std::max(listened_, now() - held_); }

  [[nodiscard]] Instant silent_at(const State& state) const {
    return state.heard + *context().alert.absent + held_;
  }

  [[nodiscard]] Instant forgotten_at(const State& state) const {
    const std::optional<Duration>& patience = context().alert.forget;
    return patience && !state.is_expected ? state.seen + *patience + held_ : Instant::max();
  }

  void hear(Entry& entry) {
    entry.second.heard = entry.second.seen = listening_time();
    schedule(entry);
  }

  void schedule(Entry& entry) {
    const State& state = entry.second;
    const Instant next = state.alarm.phase() == Alarm::Phase::quiet
                             ? silent_at(state)
                             : std::max(silent_at(state), state.alarm.next_news(policy_));
    keys_.wake_by(entry, std::min(next, forgotten_at(state)));
  }

  void tell(const Entry& entry, std::optional<Alarm::News> news, const char* cause, Duration time) {
    if (!news) return;
    const LooseRows record = context().key.record_of(entry.first);
    context().announcer.announce(
        entry.first, {news->state, news->suppressed, record[0], "", cause + format_duration(time)});
  }

  Alarm::Policy policy_;
  std::vector<std::string> expected_;
  TimedKeys<State> keys_;
  Duration held_{};
  Instant listened_ = Instant::min();
};

}  // namespace

std::unique_ptr<Watch> make_absence_watch(const WatchContext& context) {
  return std::make_unique<AbsenceWatch>(context);
}

}  // namespace setsuna
