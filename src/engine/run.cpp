#include "setsuna/engine/run.hpp"

#include <absl/cleanup/cleanup.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <future>

#include "setsuna/base/bounded_queue.hpp"
#include "setsuna/base/text.hpp"
#include "stop_watcher.hpp"

namespace setsuna {
namespace {

/// Enough to ride out a hiccup, and little enough to stay in the processor's cache.
constexpr size_t inbox_bytes = 1UL << 20;
/// A record is work as well as bytes, and all that is queued must be done before an exit.
constexpr size_t least_record_bytes = 32;
/// How often an idle engine frees what has expired and looks at the shared database.
constexpr Duration idle_interval = std::chrono::seconds(1);

/// The batches that wait for the engine.
class Inbox final : public BatchSink {
 public:
  explicit Inbox(InputCounters& counters) : counters_(counters) {}

  bool accept(Batch batch) override {
    const uint32_t records = batch.view().size();
    const size_t bytes = sizeof batch + std::max(batch.bytes.size(), records * least_record_bytes);
    if (!queue.push(std::move(batch), bytes)) return false;
    counters_.accepted.add(records);
    return true;
  }

  BoundedQueue<Batch> queue{inbox_bytes};

 private:
  InputCounters& counters_;
};

/// Each connection takes a descriptor, and so does each other writer of a stream.
void allow_many_descriptors() {
  constexpr rlim_t plenty = 65'536;
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(limit.rlim_max, plenty));
  setrlimit(RLIMIT_NOFILE, &limit);
}

void announce(const std::vector<std::unique_ptr<Input>>& inputs, Engine& engine) {
  std::vector<std::string> names;
  for (const auto& input : inputs) names.push_back(input->name());
  engine.start(wall_time(), join(names, ", "));
  // On stderr even with an error log, as a free port is learned from it.
  for (const auto& input : inputs) {
    if (const auto greeting = input->greeting())
      write_all(STDERR_FILENO, fmt::format("setsuna: {}\n", *greeting));
  }
}

/// Runs the inputs on their threads and the engine on this one, until all inputs have ended.
void feed(const Pipeline& pipeline, Engine& engine, const StopFlag& stop) {
  Inbox inbox(engine.counters().input);
  InputSettings settings = pipeline.input;
  settings.records.keep_originals = pipeline.debug != Debug::off;
  const auto inputs = make_inputs(settings, inbox, engine.counters().input);
  announce(inputs, engine);

  std::atomic<size_t> running = inputs.size();
  std::vector<std::future<void>> threads;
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

  while (true) {
    if (auto batch = inbox.queue.pop(idle_interval)) {
      engine.accept(std::move(*batch));
    } else if (inbox.queue.drained()) {
      break;
    } else {
      engine.idle(wall_time());
    }
  }
  for (auto& thread : threads) thread.get();
}

}  // namespace

void write_standard_output(std::string_view bytes) {
  const int code = write_all(STDOUT_FILENO, bytes);
  if (code == EPIPE) throw OutputClosed();
  if (code != 0) throw system_failure("cannot write the output", code);
}

bool run(const Pipeline& pipeline, Engine& engine) {
  allow_many_descriptors();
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
