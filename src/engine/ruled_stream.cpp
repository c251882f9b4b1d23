#include "ruled_stream.hpp"

#include "setsuna/base/text.hpp"
#include "setsuna/record/json.hpp"

namespace setsuna {
namespace {

constexpr Duration column_patience = std::chrono::seconds(10);

void report_awaited(const UnknownColumn& column) {
  report(fmt::format("{}\n  it counts as NULL until a record brings it", column.what()));
}

}  // namespace

RuledStream::RuledStream(const StreamSettings& settings, std::shared_ptr<Stream> own,
                         Surroundings surroundings)
    : own_(std::move(own)),
      surroundings_(std::move(surroundings)),
      keys_(settings.format.keys),
      is_patient_(keys_ != Keys::fixed || (settings.is_served && settings.format.columns.empty())),
      is_served_(settings.is_served),
      knows_columns_(!settings.format.columns.empty() || own_->window().end() > 0) {}

void RuledStream::add(std::shared_ptr<StandingRule> rule) {
  for (const auto& stream : rule->streams) {
    if (stream != own_ && std::ranges::count(others_, stream.get()) == 0)
      others_.push_back(stream.get());
  }
  has_timers_ = has_timers_ || rule->rule.has_timers();
  rules_.push_back(std::move(rule));
}

void RuledStream::prepare() {
  if (!knows_columns_) return;
  for (const auto& rule : rules_) {
    try {
      prepare(*rule);
    } catch (const Error& error) {
      if (!surroundings_.in_daemon) throw;
      if (std::exchange(rule->fits, false))
        report(fmt::format("rule {} does not run until its columns change: {}", rule->rule.name(),
                           error.what()));
      rule->prepared_version = rule->version();
    }
  }
}

void RuledStream::prepare(StandingRule& rule) {
  while (rule.version() != rule.prepared_version) {
    try {
      rule.rule.prepare_triggers();
      rule.database.prepare();
      rule.rule.prepare_key();
      rule.prepared_version = rule.version();
      rule.fits = true;
    } catch (const UnknownColumn& unknown) {
      // Another process or a later record may yet bring it, and a server has promised to go on.
      const bool is_own = unknown.stream == &own_->window();
      if (is_own && !is_patient_) throw;
      if (is_own && keys_ != Keys::fixed) {
        awaited_until_ = Instant::min();
      } else if (unknown.name.find('.') == std::string::npos) {
        report_awaited(unknown);
      }
      rule.stream_of(*unknown.stream).window().await_column(unknown.name);
    }
  }
}

void RuledStream::start(Instant now) {
  own_->window().advance(now);
  for (const auto& rule : rules_) {
    if (!std::exchange(rule->has_started, true)) rule->rule.start();
  }
}

bool RuledStream::keep(const Batch& batch, const Lineage& lineage) {
  Window& window = own_->window();
  const Instant first = std::max(window.now(), batch.view().time(0));
  // First let the rows go that have expired by now, and their columns with them.
  if (keys_ == Keys::free && first > window.now()) {
    own_->advance(first);
    surroundings_.release(*own_);
  }
  advance_others(first);
  own_->append(batch);
  prepare_for(batch, !std::exchange(knows_columns_, true));
  test_records(batch);
  pass_events_on(lineage);
  surroundings_.release(*own_);
  for (Stream* other : others_) surroundings_.release(*other);
  return true;
}

void RuledStream::prepare_for(const Batch& batch, bool is_first) {
  try {
    prepare();
  } catch (const UnknownColumn& error) {
    if (!is_first || is_served_) throw;
    throw Error(
        "{}\n  The first record has {}, starting with \"{}\".\n  -sep sets the separator, and "
        "-offset N skips a title",
        error.what(), count_of(std::ssize(*batch.columns), "field"),
        excerpt(batch.view().field(0, 0).text));
  }
}

void RuledStream::advance_others(Instant now) {
  for (Stream* other : others_) other->advance(now);
}

void RuledStream::test_records(const Batch& batch) {
  Window& window = own_->window();
  std::optional<Row> last;
  for (size_t index = 0; const std::optional<Row> record = window.reveal(); ++index) {
    if (surroundings_.printer.debugging())
      debug_input(*record, index < batch.originals.size() ? &batch.originals[index] : nullptr);
    for (const auto& rule : rules_) {
      if (rule->fits) rule->rule.test(*record);
    }
    last = record;
    if (!has_timers_) continue;
    if (const auto next = window.next_time(); next > window.now()) surroundings_.wake_before(*next);
  }
  surroundings_.printer.flush();
  for (const auto& rule : rules_) rule->database.catch_up({window.now(), last});
}

void RuledStream::debug_input(Row record, const std::string* line) const {
  if (line != nullptr) return surroundings_.printer.debug(record.time(), "Pipe Input", *line);
  std::string json;
  JsonRecordWriter().append(json, record.record());
  surroundings_.printer.debug(record.time(), "Server Input", json);
}

void RuledStream::pass_events_on(const Lineage& lineage) {
  for (const auto& rule : rules_) {
    if (rule->events == nullptr || rule->events->empty()) continue;
    Lineage longer = lineage;
    longer.push_back(name());
    for (Batch& batch : rule->events->take())
      surroundings_.produce.push_back({std::move(batch), longer, rule->has_actions});
  }
}

Instant RuledStream::due() const {
  Instant first = Instant::max();
  for (size_t i = 0; has_timers_ && i < rules_.size(); ++i)
    first = std::min(first, rules_[i]->rule.due());
  return first;
}

void RuledStream::wake() {
  own_->advance(due());
  const Instant now = own_->window().now();
  advance_others(now);
  prepare();
  for (const auto& rule : rules_) {
    if (rule->rule.due() <= now) rule->rule.wake();
  }
  pass_events_on({});
}

/// Where columns come and go it is no news that one is missing, until it has been so for a while.
void RuledStream::tell_of_awaited(Instant now) {
  if (awaited_until_ == Instant::min()) awaited_until_ = now + column_patience;
  // A replay covers that while in no time, and reports at its end.
  if (!awaited_until_ || now < *awaited_until_ || surroundings_.replays) return;
  awaited_until_.reset();
  const Window& own = own_->window();
  for (const std::string& name : own.schema().awaited()) report_awaited(own.no_column(name));
}

}  // namespace setsuna
