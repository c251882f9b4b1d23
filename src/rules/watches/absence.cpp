#include "alarms.hpp"
#include "setsuna/base/duration.hpp"
#include "watch.hpp"

namespace setsuna {
namespace {

/// Its alarms are told that a silence is a match, and that a matching record is a miss.
class AbsenceWatch final : public Watch {
 public:
  explicit AbsenceWatch(const WatchContext& context)
      : Watch(context),
        policy_(context.alert, context.rule.counters),
        keys_(context.rule.store, owner("silences")) {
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
    keys_.restore(now(), policy_, [&](Entry& entry, const std::string& note) {
      Key& state = entry.second;
      state.types = AlertKey::read_types(note.substr(1));
      if (note[0] == heard_from || state.is_expected) return hear(entry);
      // It has been forgotten, or has been taken off the list.
      keys_.wake_by(entry, now());
    });
  }

  void follow_step(Duration step) override {
    keys_.follow_step(step, {&State::heard, &State::seen});
    setsuna::follow_step(listened_, step);
  }

  void save_counts() override { keys_.save_counts(); }
  void list_keys(KeyLister& lister) const override { keys_.list(lister); }

  void observe(Row record, Verdict verdict) override {
    const std::string& key = context().key.of(record);
    Entry* entry = keys_.find(key);
    if (entry == nullptr && AlertKey::lacks_a_value(key)) return;
    if (entry == nullptr) entry = &keys_.find_or_add(key);
    entry->second.seen = listening_time();
    if (verdict != Verdict::match && entry->second.is_watched) return;
    entry->second.types = context().key.types();
    const auto news = entry->second.alarm.miss(policy_);
    if (news) {
      context().announcer.announce(
          key, {news->state, news->suppressed, record, context().questions.rows(record)});
    }
    const bool is_new = !entry->second.is_watched;
    hear(*entry);
    if (news || is_new) keys_.save(*entry);
  }

  [[nodiscard]] Instant due() const override { return keys_.due(); }

  void wake() override {
    const AlertSettings& alert = context().alert;
    while (Entry* entry = keys_.take_due(now())) {
      Key& state = entry->second;
      if (!state.is_watched || forgotten_at(state) <= now()) {
        const bool was_watched = std::exchange(state.is_watched, false);
        tell(*entry, state.alarm.miss(policy_),
             was_watched ? "forgotten after " + format_duration(*alert.forget)
                         : "no longer expected");
        keys_.release(*entry, now(), now());
        continue;
      }
      if (silent_at(state) <= now())
        tell(*entry, state.alarm.match(now(), policy_),
             "no record for " + format_duration(*alert.absent));
      schedule(*entry);
    }
  }

 private:
  /// The note of a key that is watched for its own records starts with this.
  static constexpr char heard_from = 'h';

  struct State {
    [[nodiscard]] std::string note(Alarm::Phase /*phase*/) const {
      return (is_watched && !is_expected ? heard_from : '-') + AlertKey::spell(types);
    }

    /// On the listening clock: its last match or else its first record, and its last record.
    Instant heard;
    Instant seen;
    AlertKey::Types types;
    bool is_expected = false;
    /// One that has been forgotten may stay for its cooldown.
    bool is_watched = false;
  };
  using Entry = Alarms<State>::Entry;
  using Key = Alarms<State>::Timed;

  /// A clock that stands while the input is held back.
  Instant listening_time() { return listened_ = std::max(listened_, now() - pace().held); }

  [[nodiscard]] Instant silent_at(const Key& state) const {
    return state.heard + *context().alert.absent + pace().held;
  }

  [[nodiscard]] Instant forgotten_at(const Key& state) const {
    const std::optional<Duration>& patience = context().alert.forget;
    return patience && !state.is_expected ? state.seen + *patience + pace().held : Instant::max();
  }

  void hear(Entry& entry) {
    entry.second.is_watched = true;
    entry.second.heard = entry.second.seen = listening_time();
    schedule(entry);
  }

  void schedule(Entry& entry) {
    const Key& state = entry.second;
    const Instant next = state.alarm.phase() == Alarm::Phase::quiet
                             ? silent_at(state)
                             : std::max(silent_at(state), state.alarm.next_news(policy_));
    keys_.wake_by(entry, std::min(next, forgotten_at(state)));
  }

  void tell(Entry& entry, std::optional<Alarm::News> news, std::string_view cause) {
    if (!news) return;
    const LooseRows record = context().key.record_of(entry.first, entry.second.types);
    context().announcer.announce(entry.first,
                                 {news->state, news->suppressed, record[0], "", cause});
    keys_.save(entry);
  }

  Alarm::Policy policy_;
  std::vector<std::string> expected_;
  Alarms<State> keys_;
  Instant listened_ = Instant::min();
};

}  // namespace

std::unique_ptr<Watch> make_absence_watch(const WatchContext& context) {
  return std::make_unique<AbsenceWatch>(context);
}

}  // namespace setsuna
