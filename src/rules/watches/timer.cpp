#include <cmath>

#include "alarms.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/batch_builder.hpp"
#include "setsuna/record/json.hpp"
#include "watch.hpp"

namespace setsuna {
namespace {

void add_field(BatchBuilder& builder, Value value) {
  if (value.is_text()) return builder.add(value.text());
  const bool is_finite = value.is_number() && std::isfinite(value.real());
  is_finite ? builder.add({to_text(value), FieldType::number}) : builder.add(null_field);
}

/// Ticks at the multiples of its interval. The query's rows stand for records.
class TimerWatch final : public Watch {
 public:
  explicit TimerWatch(const WatchContext& context)
      : Watch(context),
        interval_(*context.alert.every),
        policy_(context.alert, context.rule.counters),
        keys_(context.rule.store, owner("ticks")) {}

  void prepare() override {
    const sql::Query& query = context().questions.first();
    if (!query.is_ready()) return;
    lacks_key_ = true;
    const Columns results = query.result_names();
    for (const std::string& name : context().key.names()) {
      if (has_name(results, name)) continue;
      throw Error(
          "with --every it names columns of the query's result, which has no {}\n  {}They are: {}",
          name, did_you_mean(name, results), join(results, " "));
    }
    lacks_key_ = false;
  }

  void start() override {
    next_tick_ = tick_from(now());
    keys_.restore(now(), policy_, [&](Entry& entry, const std::string& types) {
      Key& state = entry.second;
      state.heard = now() - Duration(1);
      state.types = AlertKey::read_types(types);
      state.is_restored = state.alarm.phase() == Alarm::Phase::firing;
      state.is_restored ? active_.push_back(&entry) : free_in_time(entry);
    });
  }

  void follow_step(Duration step) override {
    keys_.follow_step(step, {&State::heard});
    setsuna::follow_step(next_tick_, step);
  }

  void save_counts() override { keys_.save_counts(); }
  void list_keys(KeyLister& lister) const override { keys_.list(lister); }

  void observe(Row /*record*/, Verdict /*verdict*/) override {}
  [[nodiscard]] Instant due() const override { return next_tick_; }

  void wake() override {
    const bool has_rows = std::ranges::any_of(
        context().questions.first().reads(),
        [](const auto& read) { return read.first->begin() < read.first->end(); });
    if (!lacks_key_) tick();
    // Until the next record each tick would give the same again, which is news only to an alarm
    // that waits.
    Instant wanted = pace().next;
    for (const Entry* entry : active_)
      wanted = std::min(wanted, entry->second.alarm.next_news(policy_));
    next_tick_ =
        tick_from(std::max({has_rows ? now() : wanted, now() + Duration(1), pace().present}));
  }

 private:
  using Picked = absl::InlinedVector<uint32_t, 1>;
  struct State {
    [[nodiscard]] std::string note(Alarm::Phase /*phase*/) const { return AlertKey::spell(types); }

    Instant heard = Instant::min();
    AlertKey::Types types;
    /// Its first in the last result.
    Picked rows;
    /// It has been firing since before a restart.
    bool is_restored = false;
  };
  using Entry = Alarms<State>::Entry;
  using Key = Alarms<State>::Timed;

  [[nodiscard]] Instant tick_from(Instant time) const {
    return time + (interval_ - time.time_since_epoch() % interval_) % interval_;
  }

  void tick() {
    BatchBuilder builder;
    auto names = std::make_shared<Columns>();
    const bool answered = context().questions.read_matches([&](const sql::ResultRow& row) {
      for (int column = 0; column < row.size(); ++column) {
        if (builder.empty()) names->emplace_back(row.name(column));
        add_field(builder, row.value(column));
      }
      builder.end_record(now());
    });
    if (!answered) return;
    const std::vector<Entry*> were_active = std::exchange(active_, {});
    if (!builder.empty()) match({context().rule.stream.schema(), builder.finish(names)});
    for (Entry* entry : were_active) {
      if (entry->second.heard == now()) continue;
      entry->second.is_restored&& is_refilling() ? active_.push_back(entry) : miss(*entry);
    }
    while (Entry* entry = keys_.take_due(now())) {
      if (entry->second.alarm.phase() == Alarm::Phase::quiet) free_in_time(*entry);
    }
  }

  void match(const LooseRows& rows) {
    std::vector<Entry*> entries;
    AlertKey& key = context().key;
    key.prepare_for(*rows[0].record().columns);
    for (uint32_t i = 0; i < rows.size(); ++i) {
      Entry& entry = keys_.find_or_add(key.of(rows[i].record()));
      if (std::exchange(entry.second.heard, now()) != now()) {
        active_.push_back(&entry);
        entry.second.types = key.types();
        entry.second.rows.clear();
      }
      if (entry.second.rows.size() < most_event_rows) entry.second.rows.push_back(i);
      entries.push_back(&entry);
    }

    context().rule.counters.passed_queries.bump(rows.size());
    for (uint32_t i = 0; i < rows.size(); ++i) {
      Entry& entry = *entries[i];
      const auto news = entry.second.alarm.match(now(), policy_);
      if (!news) continue;
      // A `firing` has all the rows of its key, and a `match` its own.
      const std::string json = to_json(rows, policy_.tells_changes ? entry.second.rows : Picked{i});
      context().announcer.announce(entry.first, {news->state, news->suppressed, rows[i], json});
      if (policy_.has_memory()) keys_.save(entry);
    }
  }

  void miss(Entry& entry) {
    if (const auto news = entry.second.alarm.miss(policy_)) {
      const LooseRows record = context().key.record_of(entry.first, entry.second.types);
      context().announcer.announce(
          entry.first, {news->state, news->suppressed, record[0], "", "it has left the result"});
      keys_.save(entry);
    }
    entry.second.is_restored = false;
    free_in_time(entry);
  }

  void free_in_time(Entry& entry) {
    keys_.release(entry, now(), entry.second.heard + context().rule.stream.length());
  }

  std::string to_json(const LooseRows& rows, const Picked& picked) {
    std::string json;
    for (size_t i = 0; i < picked.size(); ++i)
      writer_.append(json += i == 0 ? "" : ",", rows[picked[i]].record());
    return json;
  }

  Duration interval_;
  Alarm::Policy policy_;
  Instant next_tick_ = Instant::max();
  bool lacks_key_ = false;
  Alarms<State> keys_;
  /// Those that the last result had, in its order.
  std::vector<Entry*> active_;
  JsonRecordWriter writer_;
};

}  // namespace

std::unique_ptr<Watch> make_timer_watch(const WatchContext& context) {
  return std::make_unique<TimerWatch>(context);
}

}  // namespace setsuna
