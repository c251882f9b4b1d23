#include "setsuna/engine/run.hpp"

#include <absl/cleanup/cleanup.h>

#include "feeder.hpp"
#include "own_node.hpp"
#include "setsuna/engine/dossier.hpp"
#include "signal_watcher.hpp"
#include "wiring_views.hpp"

namespace setsuna {
namespace {

/// Enough for an input to go on while the engine waits its turn for a core.
constexpr size_t inbox_bytes = 4UL << 20;

using Sources = std::vector<std::shared_ptr<Source>>;

Sources sources_of(const Wiring& wiring) {
  Sources sources;
  for (const Wiring::Entrance& entrance : wiring.entrances) sources.push_back(entrance.source);
  return sources;
}

Sources without(Sources sources, const Sources& others) {
  std::erase_if(sources,
                [&](const auto& source) { return std::ranges::count(others, source) > 0; });
  return sources;
}

/// Runs the sources on their threads, and the engine on this one.
class Runner final : Desk {
 public:
  Runner(const Pipeline& pipeline, Engine& engine, Attendant* attendant, const Reread& reread)
      : pipeline_(pipeline), engine_(engine), attendant_(attendant), reread_(reread) {}

  /// Until all sources have ended. Returns whether none failed.
  bool run() {
    const absl::Cleanup end_sources = [this] {
      stop();
      control_.close();
      for (std::promise<bool>& result : reload_results_) result.set_value(false);
      attendant_stop_.raise();
      inbox_.close();
      // No sender may be left waiting for its receipt.
      while (inbox_.try_pop()) {
      }
      engine_.ledger().break_promises();
      engine_.ledger().store().on_first_edit({});
      for (const auto& source : sources_of(engine_.wiring())) source->wait();
    };
    open_state();
    for (const auto& source : sources_of(engine_.wiring())) source->open();
    if (attendant_ != nullptr) admin_ = attendant_->open();
    engine_.start(wall_time());
    show_exhibit(pipeline_);
    if (cluster_) start_cluster();
    start_sources();
    if (attendant_ != nullptr)
      attending_ =
          std::async(std::launch::async, [this] { attendant_->run(control_, attendant_stop_); });
    while (true) {
      const bool was_fed =
          feeder_.step(is_stopping_ ? Feeder::Sources::ending : Feeder::Sources::running);
      reload_if_asked();
      if (attendant_ != nullptr) control_.serve(*this);
      if (was_fed) continue;
      if (have_ended(sources_)) break;
      feeder_.idle();
    }
    feeder_.drain();
    engine_.end_input();
    let_outputs_finish();
    return !has_failed_;
  }

  /// After `run`. One step of a query can take hours, and cannot be broken off.
  [[nodiscard]] bool has_lost_attendant() const {
    constexpr Duration patience = std::chrono::seconds(3);
    return attending_.valid() && attending_.wait_for(patience) != std::future_status::ready;
  }

  // Any thread may call these two.

  void stop() {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
    for (const auto& source : sources_) source->stop();
  }

  void ask_for_reload() {
    wants_reload_ = true;
    inbox_.nudge();
  }

 private:
  /// A dry run must leave no trace.
  void open_state() {
    if (!pipeline_.file) return;
    if (!pipeline_.publishes) {
      for (const NamedOutbox& named : engine_.wiring().outboxes)
        report(fmt::format("dry run: {} is sent nothing", named.outbox->name()));
      return;
    }
    const ProcessSettings& process = pipeline_.process;
    at_place("state_dir", [&] { engine_.ledger().open(*process.state_folder, process.syncs); });
    engine_.ledger().store().on_first_edit([this] { inbox_.nudge(); });
    if (!process.cluster) return;
    node_id_.emplace(engine_.ledger().store());
    cluster_.emplace(process.cluster->redis);
    engine_.set_pools([this](const std::string& rollup) { return cluster_->join(rollup); });
  }

  /// Unless somebody wants the end, they get as long as they need.
  void let_outputs_finish() {
    constexpr Duration between_looks{50};
    Ledger& ledger = engine_.ledger();
    ledger.hurry();
    while (!is_stopping_ && !ledger.wait_for_outboxes(between_looks)) ledger.save(true);
  }

  /// A new node would otherwise take records before it knows the tasks that they count for.
  void start_cluster() {
    cluster_->start(
        {[this] { return control_.exhibit()->describe_node(); }, [this] { inbox_.nudge(); }});
    const Duration deadline = steady_time() + std::chrono::seconds(3);
    for (Rollup* rollup : rollups()) rollup->learn_tasks(now(), deadline);
    engine_.idle(feeder_.present());
  }

  void show_exhibit(const Pipeline& present) {
    Exhibit exhibit = engine_.exhibit();
    exhibit.query_timeout = present.query_timeout;
    exhibit.node = describe_node(engine_.wiring(), pipeline_.process, admin_, started());
    if (cluster_) {
      exhibit.node.id = node_id_->text();
      exhibit.cluster = &*cluster_;
    }
    control_.show(std::move(exhibit));
  }

  void start_sources() {
    const std::lock_guard lock(mutex_);
    sources_ = sources_of(engine_.wiring());
    for (const auto& source : sources_) {
      source->start(inbox_);
      if (is_stopping_) source->stop();
    }
    engine_.ledger().forget_unclaimed();
  }

  /// Also reports why, for any that has failed. What that one gave before is handled first.
  bool have_ended(const Sources& sources) {
    bool all = true;
    for (const auto& source : sources) {
      if (!source->has_ended()) {
        all = false;
      } else if (const auto failure = source->take_failure()) {
        feeder_.drain();
        report(pipeline_.file ? fmt::format("{} has ended: {}", source->name(), *failure)
                              : *failure);
        has_failed_ = true;
      }
    }
    return all;
  }

  [[nodiscard]] std::vector<Rollup*> rollups() const override { return engine_.rollups(); }
  [[nodiscard]] Instant started() const override { return engine_.started(); }
  [[nodiscard]] Instant now() const override { return engine_.now(); }
  [[nodiscard]] std::vector<PinnedRows> private_streams() const override {
    return pin_private_streams(engine_.wiring());
  }

  [[nodiscard]] std::string dossier(std::string_view name) const override {
    for (const auto& [fingerprint, rule] : engine_.wiring().rules) {
      if (rule->rule.name() == name) return write_dossier(rule.get());
    }
    throw Error("there is no such rule");
  }

  void commit() override {
    if (!engine_.save_now())
      throw Error("it is done, but cannot be saved yet, and a restart would undo it");
  }

  std::future<bool> reload_soon() override {
    ask_for_reload();
    return reload_results_.emplace_back().get_future();
  }

  void reload_if_asked() {
    if (!wants_reload_.exchange(false)) return;
    const bool has_worked = !is_stopping_ && (!reread_ || reload());
    for (std::promise<bool>& result : std::exchange(reload_results_, {}))
      result.set_value(has_worked);
  }

  bool reload() {
    Pipeline next;
    std::unique_ptr<Wiring> wiring;
    try {
      Mistakes mistakes;
      next = reread_(mistakes);
      if (next.publishes != pipeline_.publishes)
        throw Error("dry_run at the top level changes only with a restart");
      wiring = engine_.plan(next, std::move(mistakes));
      change_sources(sources_of(*wiring));
    } catch (const Error& error) {
      report(fmt::format("{}\nsetsuna: {} was not reloaded, and all goes on as before",
                         error.what(), *pipeline_.file));
      return false;
    }
    // There is no way back from here, so a failure ends the run.
    engine_.switch_to(std::move(wiring), feeder_.present());
    start_sources();
    show_exhibit(next);
    if (next.process != pipeline_.process)
      report(
          "warning: <admin>, <cluster> and the top-level keys, but for query_timeout, change only "
          "with a restart");
    report(fmt::format("reloaded {}", *pipeline_.file));
    return true;
  }

  /// Opens the new ones, and ends those that go. Throws Error, with the old ones running.
  void change_sources(const Sources& wanted) {
    const Sources going = without(sources_, wanted);
    Sources waiting;
    for (const auto& source : without(wanted, sources_)) {
      const auto wants_its_port = [&](const auto& old) {
        const std::vector<Claim> claims = source->claims();
        return std::ranges::find_first_of(claims, old->claims(), {}, &Claim::what, &Claim::what) !=
               claims.end();
      };
      std::ranges::any_of(going, wants_its_port) ? waiting.push_back(source) : source->open();
    }
    for (const auto& source : going) source->stop();
    while (!have_ended(going)) feeder_.step(Feeder::Sources::ending);
    if (!going.empty()) feeder_.drain();
    try {
      for (const auto& source : waiting) source->open();
    } catch (const Error&) {
      for (const auto& source : waiting) source->renew();
      restart(going);
      throw;
    }
  }

  void restart(const Sources& ended) {
    for (const auto& source : ended) {
      {
        const std::lock_guard lock(mutex_);
        source->renew();
      }
      source->open();
    }
    start_sources();
  }

  const Pipeline& pipeline_;
  Engine& engine_;
  Attendant* attendant_;
  const Reread& reread_;
  Inbox inbox_{inbox_bytes};
  Feeder feeder_{inbox_, engine_, pipeline_.replays};
  bool has_failed_ = false;
  Control control_{[this] { inbox_.nudge(); }};
  std::optional<NodeId> node_id_;
  std::optional<cluster::Cluster> cluster_;
  std::optional<Endpoint> admin_;
  std::vector<std::promise<bool>> reload_results_;
  StopFlag attendant_stop_;
  std::future<void> attending_;

  std::atomic<bool> wants_reload_ = false;
  std::atomic<bool> is_stopping_ = false;
  /// Guards changes of the sources against `stop`.
  std::mutex mutex_;
  Sources sources_;
};

}  // namespace

bool run(const Pipeline& pipeline, Engine& engine, Attendant* attendant, const Reread& reread) {
  Runner runner(pipeline, engine, attendant, reread);
  SignalWatcher::Reactions reactions{[&] { runner.stop(); },
                                     [&](EventSink::Haste haste) { engine.abandon(haste); }};
  if (reread) reactions.reload = [&] { runner.ask_for_reload(); };
  const SignalWatcher watcher(std::move(reactions));
  bool succeeded = true;
  try {
    succeeded = runner.run();
  } catch (const OutputClosed&) {
    // The reader has all that it wanted.
  } catch (const std::exception& error) {
    report(error.what());
    succeeded = false;
  }
  succeeded = engine.finish(wall_time()) && succeeded;
  if (runner.has_lost_attendant()) {
    report("a query of the console is still running, and ends with the process");
    std::_Exit(succeeded ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  return succeeded;
}

}  // namespace setsuna
