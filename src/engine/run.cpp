#include "setsuna/engine/run.hpp"

#include <absl/cleanup/cleanup.h>
#include <unistd.h>

#include <cerrno>
#include <future>
#include <thread>

#include "setsuna/base/bounded_queue.hpp"
#include "setsuna/base/text.hpp"
#include "stop_watcher.hpp"

namespace setsuna {
namespace {

/// Enough for an input to go on while the engine waits its turn for a core.
constexpr size_t inbox_bytes = 4UL << 20;
/// A record is work as well as bytes, and all that is queued must be done before an exit.
constexpr size_t least_record_bytes = 48;
/// How often an idle engine frees what has expired and looks at the shared database.
constexpr Duration idle_interval = std::chrono::seconds(1);

/// While a replay's input is idle its clock runs on, but stays behind what the input may still
/// hold.
constexpr Duration replay_lag = std::chrono::seconds(2);

/// Waking the engine costs a sender more than its record does. So while batches come thick and
/// fast, it naps when it runs dry, and then takes what has gathered.
constexpr int busy_batches = 3;
constexpr std::chrono::microseconds nap{250};

/// A wait that takes this much longer than was asked for means that the process was stopped.
constexpr Duration oversleep{250};

struct Arrival {
  Batch batch;
  /// For how long in all the inputs had been kept waiting before it.
  Duration held;
};

/// The batches that wait for the engine.
class Inbox final : public BatchSink {
 public:
  explicit Inbox(InputCounters& counters) : counters_(counters) {}

  bool accept(Batch batch) override {
    const uint32_t records = batch.view().size();
    const size_t bytes = sizeof batch + std::max(batch.bytes.size(), records * least_record_bytes);
    if (!queue.push({std::move(batch), queue.time_full()}, bytes)) return false;
    counters_.accepted.add(records);
    return true;
  }

  BoundedQueue<Arrival> queue{inbox_bytes};

 private:
  InputCounters& counters_;
};

void announce(const std::vector<std::unique_ptr<Input>>& inputs, Engine& engine) {
  std::vector<std::string> names;
  names.reserve(inputs.size());
  for (const auto& input : inputs) names.push_back(input->name());
  engine.start(wall_time(), join(names, ", "));
  // On stderr even with an error log, as a free port is learned from it.
  for (const auto& input : inputs) {
    if (const auto greeting = input->greeting())
      write_all(STDERR_FILENO, fmt::format("setsuna: {}\n", *greeting));
  }
}

/// Hands the engine its batches, and the time while there are none.
class Feeder {
 public:
  Feeder(BoundedQueue<Arrival>& queue, Engine& engine, bool replays)
      : queue_(queue), engine_(engine), replays_(replays) {}

  void drain() {
    while (true) {
      std::optional<Arrival> arrival = queue_.try_pop();
      if (!arrival) arrival = wait();
      if (arrival) {
        feed(std::move(*arrival));
      } else if (queue_.drained()) {
        return engine_.end_input();
      } else if (const auto time = now()) {
        keep_pace(queue_.time_full());
        engine_.idle(*time);
      }
    }
  }

 private:
  /// On the stream's clock, once that runs.
  [[nodiscard]] std::optional<Instant> now() const {
    if (!replays_) return wall_time();
    return replay_start_ ? std::optional(*replay_start_ + steady_time() - replay_lag)
                         : std::nullopt;
  }

  std::optional<Arrival> wait() {
    if (in_this_millisecond_ >= busy_batches) std::this_thread::sleep_for(nap);
    Duration patience = idle_interval;
    if (const auto time = now(); time && engine_.due() < *time + patience)
      patience = std::max(engine_.due() - *time + Duration(1), Duration());
    const Duration expected = steady_time() + patience;
    std::optional<Arrival> arrival = queue_.pop(patience);
    if (const Duration late = steady_time() - expected; late > oversleep) stopped_ += late;
    return arrival;
  }

  void feed(Arrival arrival) {
    const BatchView records = arrival.batch.view();
    const Instant first = records.time(0);
    const Instant last = records.time(records.size() - 1);
    in_this_millisecond_ = std::exchange(latest_, first) == first ? in_this_millisecond_ + 1 : 0;
    keep_pace(arrival.held);
    engine_.accept(std::move(arrival.batch));
    if (replays_) replay_start_ = last - steady_time();
  }

  /// A replay's records have their own times, however long they were kept waiting.
  void keep_pace(Duration held) {
    held_ = std::max(held_, held);
    if (!replays_) engine_.set_pace(wall_time(), held_ + stopped_);
  }

  BoundedQueue<Arrival>& queue_;
  Engine& engine_;
  bool replays_;
  int in_this_millisecond_ = 0;
  Instant latest_;
  /// In a replay: the last record's time, less the steady time at which it was handled.
  std::optional<Instant> replay_start_;
  Duration held_{};
  Duration stopped_{};
};

/// Runs the inputs on their threads and the engine on this one, until all inputs have ended.
void feed(const Pipeline& pipeline, Engine& engine, const StopFlag& stop) {
  Inbox inbox(engine.counters().input);
  InputSettings settings = pipeline.input;
  settings.records.keep_originals = pipeline.debug != Debug::off;
  const auto inputs = make_inputs(settings, inbox, engine.counters().input);
  announce(inputs, engine);

  std::atomic<size_t> running = inputs.size();
  std::vector<std::future<void>> threads;
  threads.reserve(inputs.size());
  const absl::Cleanup end_inputs = [&] {
    stop.raise();
    inbox.queue.close();
  };
  for (const auto& input : inputs) {
    threads.push_back(std::async(std::launch::async, [&] {
      const absl::Cleanup ended = [&] {
        stop.raise();
        if (--running == 0) inbox.queue.close();
      };
      input->run(stop);
    }));
  }

  Feeder(inbox.queue, engine, pipeline.replays()).drain();
  for (auto& thread : threads) thread.get();
}

}  // namespace

void write_standard_output(std::string_view bytes) {
  const int code = write_all(STDOUT_FILENO, bytes);
  if (code == EPIPE) throw OutputClosed();
  if (code != 0) throw system_failure("cannot write the output", code);
}

bool run(const Pipeline& pipeline, Engine& engine) {
  const StopFlag stop;
  const StopWatcher watcher(stop, [&](EventSink::Haste haste) { engine.abandon(haste); });
  bool succeeded = true;
  try {
    feed(pipeline, engine, stop);
  } catch (const OutputClosed&) {
    // The reader has all that it wanted.
  } catch (const std::exception& error) {
    report(error.what());
    succeeded = false;
  }
  return engine.finish(wall_time()) && succeeded;
}

}  // namespace setsuna
