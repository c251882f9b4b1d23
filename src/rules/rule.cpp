#include "setsuna/rules/rule.hpp"

#include "watch.hpp"

namespace setsuna {
namespace {

std::vector<Trigger> read_triggers(std::string_view option, const std::vector<std::string>& texts) {
  std::vector<Trigger> triggers;
  triggers.reserve(texts.size());
  for (const std::string& text : texts) triggers.emplace_back(text, option);
  return triggers;
}

std::unique_ptr<Watch> make_watch(const WatchContext& context) {
  const AlertSettings& alert = context.alert;
  if (alert.every) return make_timer_watch(context);
  if (alert.absent) return make_absence_watch(context);
  if (alert.on_change || alert.hold_for || alert.cooldown) return make_record_watch(context);
  return make_plain_watch(context);
}

}  // namespace

struct Rule::Parts {
  Parts(const Condition& condition, AlertSettings settings, const RuleContext& context)
      : alert(std::move(settings)),
        questions(condition, alert.every.has_value(), context),
        key(alert.per, context.stream),
        announcer(alert, context) {}

  AlertSettings alert;
  Questions questions;
  AlertKey key;
  Announcer announcer;
};

Rule::Rule(const Condition& condition, const AlertSettings& alert, const RuleContext& context)
    : stream_(context.stream),
      printer_(context.printer),
      counters_(context.counters),
      where_(read_triggers("--where", alert.where)),
      triggers_(read_triggers("-trigger", condition.triggers)) {
  check_combination(condition, alert);
  parts_ = std::make_unique<Parts>(condition, alert, context);
  watch_ = make_watch({parts_->alert, context, parts_->questions, parts_->key, parts_->announcer});
  keeps_state_ = watch_->keeps_state();
}

Rule::~Rule() = default;

void Rule::add_action(std::unique_ptr<EventSink> action) {
  if (action->wants_rows()) parts_->questions.keep_rows();
  parts_->announcer.add(std::move(action));
}

const std::string& Rule::name() const { return parts_->announcer.rule_name(); }

Columns Rule::named_columns() const {
  Columns names = parts_->alert.per;
  for (const auto* triggers : {&where_, &triggers_}) {
    for (const Trigger& trigger : *triggers) names.push_back(trigger.column_name());
  }
  return names;
}

void Rule::refuse_sizes() const {
  for (const auto* triggers : {&where_, &triggers_})
    std::ranges::for_each(*triggers, &Trigger::refuse_size);
}

void Rule::prepare_triggers() {
  for (auto* triggers : {&where_, &triggers_}) {
    for (Trigger& trigger : *triggers) trigger.prepare(stream_);
  }
}

void Rule::prepare_key() {
  at_place("--per", [&] { watch_->prepare(); });
}

void Rule::start() { watch_->start(); }

void Rule::resume(const EventSink::Running& running) { parts_->announcer.resume(running); }

void Rule::retire(EventSink::Running& running) { parts_->announcer.retire(running); }

void Rule::save_counts() { watch_->save_counts(); }

void Rule::suspend() { parts_->announcer.suspend(); }

void Rule::ask(Row record) {
  if (parts_->alert.every) return;
  counters_.passed_triggers.bump();
  // Most of an alert's matches give no event.
  const std::optional<bool> held = parts_->questions.hold(
      record, keeps_state_ ? Questions::Rows::unwanted : Questions::Rows::wanted);
  if (held == true) counters_.passed_queries.bump();
  if (held) watch_->observe(record, *held ? Verdict::match : Verdict::query_miss);
}

void Rule::miss(Row record) {
  if (std::ranges::none_of(triggers_,
                           [&](Trigger& trigger) { return trigger.lacks_field(record); }))
    watch_->observe(record, Verdict::trigger_miss);
}

Instant Rule::due() const { return watch_->due(); }

void Rule::wake() { watch_->wake(); }

void Rule::follow_step(Duration step) { watch_->follow_step(step); }

KeyStates Rule::key_states() const {
  KeyLister lister(stream_.now());
  watch_->list_keys(lister);
  return lister.finish();
}

const std::deque<PastEvent>& Rule::recent_events() const {
  return parts_->announcer.recent_events();
}

bool Rule::finish() {
  const bool acted = parts_->announcer.finish();
  return parts_->questions.finish() && acted;
}

void Rule::abandon(EventSink::Haste haste) { parts_->announcer.abandon(haste); }

}  // namespace setsuna
