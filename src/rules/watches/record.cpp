#include "alarms.hpp"
#include "setsuna/base/duration.hpp"
#include "setsuna/record/batch_builder.hpp"
#include "setsuna/state/frames.hpp"
#include "watch.hpp"

namespace setsuna {
namespace {

/// A key's queries are asked again each second at first, and later after this share of the time for
/// which it has been quiet. So a record costs a few hundred asks at most, however long the window.
constexpr Duration least_pause = std::chrono::seconds(1);
constexpr int pauses_in_quiet_time = 60;
/// With more keys than this the pauses grow too, so that a flood of them cannot take all the time.
constexpr int64_t most_asks_per_second = 10'000;

Batch copy_of(const Record& record) {
  BatchBuilder builder;
  builder.add_all(record.batch, record.index);
  builder.end_record(record.batch.time(record.index));
  return builder.finish(record.columns);
}

class RecordWatch final : public Watch {
 public:
  explicit RecordWatch(const WatchContext& context)
      : Watch(context),
        policy_(context.alert, context.rule.counters),
        asks_again_(!context.questions.empty() &&
                    (context.alert.on_change || context.alert.hold_for)),
        keys_(context.rule.store, owner("records")) {}

  void start() override {
    keys_.restore(now(), policy_, [&](Entry& entry, const std::string& frame) {
      Key& state = entry.second;
      if (!frame.empty())
        state.earlier = std::make_unique<Batch>(state::read_frames(frame).batches.at(0));
      state.heard = now();
      state.ask_at = next_ask(state);
      schedule(entry);
    });
  }

  void follow_step(Duration step) override {
    keys_.follow_step(step, {&State::heard, &State::ask_at});
  }
  void save_counts() override { keys_.save_counts(); }
  void list_keys(KeyLister& lister) const override { keys_.list(lister); }

  void observe(Row record, Verdict verdict) override {
    const bool matched = verdict == Verdict::match;
    const std::string& key = context().key.of(record);
    Entry* entry = matched ? &keys_.find_or_add(key) : keys_.find(key);
    if (entry == nullptr) return;
    Key& state = entry->second;
    state.record = record;
    state.heard = now();
    state.ask_at = next_ask(state);
    if (verdict != Verdict::query_miss || !is_spared(state))
      tell(*entry, matched ? state.alarm.match(now(), policy_) : state.alarm.miss(policy_));
    schedule(*entry);
  }

  [[nodiscard]] Instant due() const override { return keys_.due(); }

  void wake() override {
    while (Entry* entry = keys_.take_due(now())) {
      if (entry->second.alarm.phase() != Alarm::Phase::quiet && next_look(entry->second) <= now())
        look_again(*entry);
      schedule(*entry);
    }
  }

 private:
  struct State {
    [[nodiscard]] std::string note(Alarm::Phase phase) const {
      std::string frame;
      if (phase == Alarm::Phase::firing)
        state::FrameWriter().append(frame, record ? copy_of(record->record()) : *earlier);
      return frame;
    }

    /// Its last. Unless the alarm is quiet, that has passed the triggers, and the window still has
    /// it.
    std::optional<Row> record;
    /// The same from before a restart, until it has resolved.
    std::unique_ptr<Batch> earlier;
    Instant heard;
    Instant ask_at;
  };
  using Entry = Alarms<State>::Entry;
  using Key = Alarms<State>::Timed;

  [[nodiscard]] Instant quiet_at(const Key& state) const {
    return state.heard + context().rule.stream.length();
  }

  [[nodiscard]] Instant next_ask(const Key& state) const {
    if (!asks_again_) return Instant::max();
    const int64_t seconds =
        std::max({int64_t{1}, (now() - state.heard) / least_pause / pauses_in_quiet_time,
                  static_cast<int64_t>(keys_.size()) / most_asks_per_second});
    return std::max(now() + seconds * least_pause, pace().present);
  }

  [[nodiscard]] Instant next_look(const Key& state) const {
    return std::min({quiet_at(state), state.alarm.next_news(policy_), state.ask_at});
  }

  /// It fired before a restart, and its queries cannot tell yet whether that is over.
  [[nodiscard]] bool is_spared(const Key& state) const { return state.earlier && is_refilling(); }

  template <typename Use>
  auto with_record(const Key& state, const Use& use) const {
    return state.record ? use(*state.record)
                        : use(LooseRows(context().rule.stream.schema(), *state.earlier)[0]);
  }

  void schedule(Entry& entry) {
    Key& state = entry.second;
    if (state.alarm.phase() == Alarm::Phase::quiet) state.earlier.reset();
    state.alarm.phase() == Alarm::Phase::quiet ? keys_.release(entry, now(), quiet_at(state))
                                               : keys_.wake_by(entry, next_look(state));
  }

  void look_again(Entry& entry) {
    Key& state = entry.second;
    state.ask_at = next_ask(state);
    if (now() >= quiet_at(state)) return give_up(entry);
    // A failure is no miss, so what the last answer said still holds.
    const bool held = is_spared(state) || with_record(state, [&](Row record) {
                        return context().questions.hold(record).value_or(true);
                      });
    tell(entry, held ? state.alarm.persist(now(), policy_) : state.alarm.miss(policy_),
         held ? "" : "the query no longer holds");
  }

  void give_up(Entry& entry) {
    Alarm& alarm = entry.second.alarm;
    const Duration length = context().rule.stream.length();
    if (alarm.phase() == Alarm::Phase::pending && !std::exchange(told_of_short_window_, true)) {
      report(fmt::format(
          "warning: --for has to start again, as no record came for {}, which is -atime\n  if they "
          "come that seldom, lengthen -atime",
          format_duration(length)));
    }
    tell(entry, alarm.miss(policy_), "no record for " + format_duration(length));
  }

  void tell(Entry& entry, std::optional<Alarm::News> news, std::string_view cause = "") {
    if (!news) return;
    with_record(entry.second, [&](Row record) {
      Event event{news->state, news->suppressed, record, "", cause};
      if (news->state != Event::State::resolved) event.rows = context().questions.rows(record);
      context().announcer.announce(entry.first, event);
    });
    if (policy_.has_memory()) keys_.save(entry);
  }

  Alarm::Policy policy_;
  bool asks_again_;
  bool told_of_short_window_ = false;
  Alarms<State> keys_;
};

}  // namespace

std::unique_ptr<Watch> make_record_watch(const WatchContext& context) {
  return std::make_unique<RecordWatch>(context);
}

}  // namespace setsuna
