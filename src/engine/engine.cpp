#include "setsuna/engine/engine.hpp"

#include <unistd.h>

#include <mutex>

#include "ledger.hpp"
#include "memory_guard.hpp"
#include "rollup_keeper.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/engine/control.hpp"
#include "setsuna/engine/dossier.hpp"
#include "setsuna/routing/router.hpp"
#include "wiring_views.hpp"

namespace setsuna {
namespace {

constexpr Duration tidy_interval{500};

/// A rule that a reload has dropped, while its actions come to their end.
struct RetiredRule {
  std::shared_ptr<StandingRule> rule;
  std::future<bool> finished;
};

void keep_named_columns(StandingRule& rule) {
  Schema& own = rule.streams.front()->window().schema();
  for (const std::string& name : rule.rule.named_columns()) own.keep(name);
  for (const auto& query : rule.database.queries()) {
    for (const std::string& name : query->named_columns()) {
      own.keep(name);
      for (const auto& [window, look_back] : query->reads())
        rule.stream_of(*window).window().schema().keep(name);
    }
  }
}

/// Returns whether there were any.
bool report_columns_that_never_came(const Window& window) {
  for (const std::string& name : window.schema().awaited())
    report(fmt::format("no record ever had {}: {}", name, window.no_column(name).what()));
  return !window.schema().awaited().empty();
}

}  // namespace

struct Engine::Parts {
  Parts(const Pipeline& pipeline, Printer& output, std::function<void()> route_produce)
      : printer(output),
        process(pipeline.process),
        file(pipeline.file),
        replays(pipeline.replays),
        publishes(pipeline.publishes),
        memory(pipeline),
        sharing(pipeline.process),
        rollups(ledger, std::move(route_produce)) {}

  void release(Stream& stream) {
    for (StandingRule* reader : readers.at(&stream)) reader->database.expire();
    stream.window().release();
  }

  Printer& printer;
  const ProcessSettings process;
  const std::optional<std::string> file;
  const bool replays;
  const bool publishes;
  MemoryGuard memory;
  Sharing sharing;
  share::Notice notice;
  Router router{notice.counters().routing};
  Pace pace;
  Ledger ledger;
  std::deque<Produce> produce;
  RollupKeeper rollups;

  /// Guards the next two against `abandon`.
  std::mutex mutex;
  std::unique_ptr<Wiring> wiring;
  std::list<RetiredRule> retired;
  absl::flat_hash_map<const Stream*, std::vector<StandingRule*>> readers;

  /// A replay's clock starts with its first record.
  std::optional<Instant> now;
  Instant next_tidy = Instant::min();
  bool has_failed = false;
};

Engine::Engine(const Pipeline& pipeline, Printer& printer, Mistakes mistakes)
    : parts_(std::make_unique<Parts>(pipeline, printer, [this] { route_produce(); })) {
  parts_->wiring = plan(pipeline, std::move(mistakes));
  apply_wiring();
}

Engine::~Engine() = default;

Wiring& Engine::wiring() const { return *parts_->wiring; }

Ledger& Engine::ledger() const { return parts_->ledger; }

std::unique_ptr<Wiring> Engine::plan(const Pipeline& pipeline, Mistakes mistakes) {
  const RuledStream::Surroundings surroundings{parts_->printer,
                                               parts_->produce,
                                               [this](Instant time) { wake_before(time); },
                                               [this](Stream& stream) { parts_->release(stream); },
                                               parts_->file.has_value(),
                                               parts_->replays};
  auto next = wire(pipeline,
                   {parts_->printer, parts_->process, parts_->pace, ledger().store(), surroundings,
                    parts_->sharing.is_wanted(), parts_->wiring.get()},
                   mistakes);
  mistakes.throw_if_any();
  return next;
}

void Engine::apply_wiring() {
  parts_->router.set_error_label(wiring().errors);
  parts_->readers.clear();
  for (auto& [name, known] : wiring().streams) {
    known.stream->set_use(known.use);
    parts_->readers[known.stream.get()] = known.readers;
  }
  for (const auto& [fingerprint, rule] : wiring().rules) keep_named_columns(*rule);
}

void Engine::switch_to(std::unique_ptr<Wiring> next, Instant now) {
  idle(now);
  parts_->rollups.close(wiring().rollups, &next->rollups, this->now());
  {
    const std::lock_guard lock(parts_->mutex);
    parts_->wiring.swap(next);
    for (const auto& [fingerprint, rule] : next->rules) {
      if (wiring().rules.contains(fingerprint)) continue;
      rule->notice.withdraw();
      rule->rule.save_counts();
      parts_->retired.push_back({rule});
    }
  }
  for (const auto& [name, known] : next->streams) {
    if (!wiring().streams.contains(name)) known.stream->leave();
  }
  show_notices();
  ledger().set_outboxes(wiring().outboxes);
  next.reset();
  apply_wiring();
  join(now);
  start(now);
}

std::vector<std::string> Engine::foreign_streams() const {
  std::vector<std::string> names;
  for (const auto& [name, known] : wiring().streams) {
    if (!known.use.is_own) names.push_back(known.stream->window().name());
  }
  return names;
}

void Engine::join(Instant now) {
  std::vector<std::string> own_names;
  bool is_needed = !foreign_streams().empty();
  for (const RuledStream& stream : wiring().ruled_streams) {
    own_names.push_back(stream.name());
    is_needed = is_needed || stream.own().use().is_named;
  }
  // Once it runs, a daemon goes on whatever becomes of the database.
  if (is_needed || parts_->publishes) parts_->sharing.join(is_needed && !parts_->now);
  for (auto& [name, known] : wiring().streams) known.stream->join(parts_->sharing, now, own_names);
  for (RuledStream& stream : wiring().ruled_streams) stream.prepare();
}

void Engine::start(Instant now) {
  if (!parts_->now) {
    parts_->pace.started = now;
    // A card is made before other threads count on it.
    show_notices();
    ledger().set_outboxes(wiring().outboxes);
  }
  resume_actions();
  parts_->rollups.open(wiring().rollups, this->now());
  const bool acts = std::ranges::any_of(wiring().rules,
                                        [](const auto& each) { return each.second->has_actions; });
  for (const Wiring::Entrance& entrance : wiring().entrances)
    entrance.source->set_durable(ledger().store().is_open() &&
                                 (acts || !wiring().outboxes.empty() || !wiring().rollups.empty()));

  share::Profile profile{.pid = getpid(), .started = now};
  for (const RuledStream& stream : wiring().ruled_streams) {
    if (!parts_->file) {
      profile.input = wiring().entrances.front().source->name();
      profile.rule_name = stream.rules().front()->rule.name();
      profile.rule = stream.rules().front()->description;
    }
    stream.own().start(parts_->sharing, parts_->memory.room(), profile);
  }
  for (const auto& [fingerprint, filter] : wiring().filters) filter->start();
  if (!parts_->replays) start_clock(now);
  route_produce();
}

void Engine::resume_actions() {
  EventSink::Running running;
  for (RetiredRule& retired : parts_->retired) {
    retired.rule->rule.retire(running);
    if (!retired.finished.valid())
      retired.finished = std::async(std::launch::async, &Rule::finish, &retired.rule->rule);
  }
  for (const auto& [fingerprint, rule] : wiring().rules) {
    if (!rule->has_started) rule->rule.resume(running);
  }
}

std::vector<CardedPart> Engine::carded_parts() const {
  return setsuna::carded_parts(
      wiring(), {.pid = getpid(), .started = started(), .file = parts_->file.value_or("")},
      parts_->notice);
}

void Engine::show_notices() {
  share::Membership* const database = parts_->sharing.database();
  if (!parts_->publishes || database == nullptr) return;
  for (const auto& [board, profile, notice, rule] : carded_parts()) {
    if (notice != nullptr) notice->show(*database, profile);
    if (!board->is_asked.exchange(false)) continue;
    board.answer(*database,
                 write_dossier(board->wants_rule_until.load() > wall_time() ? rule : nullptr));
  }
}

Exhibit Engine::exhibit() const {
  Exhibit exhibit{.started = started(),
                  .archives = wiring().archives,
                  .database = parts_->sharing.address(),
                  .has_private_streams = !pin_private_streams(wiring()).empty()};
  for (CardedPart& part : carded_parts())
    exhibit.parts.push_back({std::move(part.profile), part.board.counters()});
  return exhibit;
}

void Engine::start_clock(Instant now) {
  parts_->now = now;
  for (RuledStream& stream : wiring().ruled_streams) stream.start(now);
}

bool Engine::accept(Batch batch) {
  accept(*wiring().entrances.front().source, std::move(batch));
  return true;
}

void Engine::accept(const Source& source, Batch batch) {
  const Instant last = batch.view().time(batch.view().size() - 1);
  if (!parts_->now) start_clock(batch.view().time(0));
  wake_before(batch.view().time(0));
  route_produce();
  const auto entrance = std::ranges::find(wiring().entrances, &source,
                                          [](const auto& each) { return each.source.get(); });
  parts_->router.send(std::move(batch), *entrance->own_blocks, *entrance->then);
  route_produce();
  parts_->now = std::max(*parts_->now, last);
  if (*parts_->now >= parts_->next_tidy) tidy(*parts_->now);
}

void Engine::route_produce() {
  for (std::deque<Produce>& produce = parts_->produce; !produce.empty(); produce.pop_front()) {
    Produce& next = produce.front();
    parts_->router.send(std::move(next.batch), *wiring().top, next.lineage, next.is_used);
  }
  parts_->printer.flush();
}

void Engine::save(bool is_idle) {
  parts_->rollups.wake(wiring().rollups, parts_->now);
  if (ledger().save(is_idle)) review_buffers();
}

bool Engine::save_now() {
  route_produce();
  return ledger().save_now();
}

Instant Engine::started() const { return parts_->pace.started; }

Instant Engine::now() const { return parts_->now.value_or(started()); }

std::vector<Rollup*> Engine::rollups() const {
  std::vector<Rollup*> all;
  for (const auto& each : wiring().rollups) all.push_back(&each->rollup);
  return all;
}

void Engine::set_pools(std::function<std::shared_ptr<Pool>(const std::string&)> join_pool) {
  parts_->rollups.set_pools(std::move(join_pool));
}

void Engine::review_buffers() {
  if (!ledger().store().is_open()) return;
  for (Batch& batch : ledger().review_buffers(*parts_->now))
    parts_->produce.push_back({std::move(batch), {std::string(BufferAlerts::rule_name)}, true});
  route_produce();
}

Instant Engine::due() const {
  Instant first = rules_due();
  for (const auto& each : wiring().rollups) first = std::min(first, each->rollup.due());
  return first;
}

Instant Engine::rules_due() const {
  Instant first = Instant::max();
  for (const RuledStream& stream : wiring().ruled_streams) first = std::min(first, stream.due());
  return first;
}

void Engine::wake_before(Instant time) {
  parts_->pace.next = time;
  for (Instant first = rules_due(); first < time; first = rules_due()) {
    for (RuledStream& stream : wiring().ruled_streams) {
      if (stream.due() == first) stream.wake();
    }
  }
}

void Engine::set_pace(Instant present, Duration held) {
  parts_->pace.present = present;
  parts_->pace.held = held;
}

void Engine::follow_step(Duration step) {
  for (Instant* time : {&*parts_->now, &parts_->next_tidy, &parts_->pace.next,
                        &parts_->pace.present, &parts_->pace.started})
    setsuna::follow_step(*time, step);
  for (auto& [name, known] : wiring().streams) known.stream->follow_step(step);
  for (const auto& [fingerprint, rule] : wiring().rules) {
    rule->database.rebuild();
    rule->rule.follow_step(step);
  }
  for (Rollup* rollup : rollups()) rollup->follow_step(step);
}

bool Engine::is_full() { return parts_->memory.holds_back() || ledger().is_full(); }

void Engine::idle(Instant now) {
  wake_before(now);
  route_produce();
  if (parts_->now) parts_->now = std::max(*parts_->now, now);
  tidy(now);
  parts_->rollups.wake(wiring().rollups, parts_->now);
}

void Engine::end_input() {
  if (parts_->now) wake_before(*parts_->now + Duration(1));
  route_produce();
  parts_->rollups.close(wiring().rollups, nullptr, now());
}

void Engine::tidy(Instant now) {
  for (auto& [name, known] : wiring().streams) {
    known.stream->advance(now);
    parts_->release(*known.stream);
  }
  if (now < parts_->next_tidy) return;
  parts_->next_tidy = now + tidy_interval;
  for (auto& [name, known] : wiring().streams) known.stream->tidy(now);
  for (RuledStream& stream : wiring().ruled_streams) stream.tell_of_awaited(now);
  show_notices();
  review_buffers();
  const std::lock_guard lock(parts_->mutex);
  parts_->retired.remove_if([&](RetiredRule& retired) {
    if (retired.finished.wait_for(Duration()) != std::future_status::ready) return false;
    parts_->has_failed = !retired.finished.get() || parts_->has_failed;
    return true;
  });
}

bool Engine::finish(Instant now) {
  std::vector<bool> results{!parts_->has_failed};
  for (auto& [name, known] : wiring().streams) {
    results.push_back(known.stream->finish(now));
    if (!known.use.is_own)
      results.push_back(!report_columns_that_never_came(known.stream->window()));
  }
  for (const auto& [fingerprint, rule] : wiring().rules) {
    rule->rule.save_counts();
    rule->rule.suspend();
  }
  // Side by side, as each may wait for a receiver that has gone.
  std::vector<std::future<bool>> finished;
  for (const RuledStream& stream : wiring().ruled_streams) {
    results.push_back(!report_columns_that_never_came(stream.own().window()) ||
                      !stream.needs_its_columns());
    for (const auto& rule : stream.rules())
      finished.push_back(std::async(std::launch::async, &Rule::finish, &rule->rule));
  }
  ledger().hurry();
  for (std::future<bool>& each : finished) {
    while (each.wait_for(tidy_interval) != std::future_status::ready) ledger().save(true);
    results.push_back(each.get());
  }
  for (RetiredRule& retired : parts_->retired) results.push_back(retired.finished.get());
  results.push_back(ledger().close());
  parts_->router.summarize();
  return std::ranges::count(results, false) == 0;
}

void Engine::abandon(EventSink::Haste haste) {
  const std::lock_guard lock(parts_->mutex);
  for (const auto& [fingerprint, rule] : wiring().rules) rule->rule.abandon(haste);
  for (const RetiredRule& retired : parts_->retired) retired.rule->rule.abandon(haste);
}

std::string Engine::explain() const { return setsuna::explain(wiring(), parts_->file.has_value()); }

}  // namespace setsuna
