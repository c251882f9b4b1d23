#include "setsuna/engine/run.hpp"

#include <absl/cleanup/cleanup.h>
#include <unistd.h>

#include <cerrno>
#include <future>

#include "setsuna/base/bounded_queue.hpp"
#include "setsuna/inputs/pipe.hpp"
#include "stop_watcher.hpp"

namespace setsuna {
namespace {

/// Enough to ride out a hiccup, and little enough to stay in the processor's cache.
constexpr size_t inbox_bytes = 1UL << 20;

/// The batches that wait for the engine.
class Inbox final : public BatchSink {
 public:
  void accept(Batch batch) override {
    const size_t bytes = sizeof batch + batch.bytes.size();
    queue.push(std::move(batch), bytes);
  }

  BoundedQueue<Batch> queue{inbox_bytes};
};

/// Runs on a thread of its own, and closes the inbox however it ends.
void read_input(const Pipeline& pipeline, Inbox& inbox, const StopFlag& stop) {
  const absl::Cleanup close = [&] { inbox.queue.close(); };
  SplitSettings settings = pipeline.input;
  settings.keep_originals = pipeline.debug != Debug::off;
  read_pipe(STDIN_FILENO, *make_split_format(settings), inbox, stop);
}

void feed(Engine& engine, Inbox& inbox) {
  while (!inbox.queue.drained()) {
    const auto chore = engine.next_chore();
    if (auto batch = inbox.queue.pop(chore ? std::optional(*chore - wall_time()) : std::nullopt)) {
      engine.accept(std::move(*batch));
    } else {
      engine.idle(wall_time());
    }
  }
}

}  // namespace

void write_standard_output(std::string_view bytes) {
  const int code = write_all(STDOUT_FILENO, bytes);
  if (code == EPIPE) throw OutputClosed();
  if (code != 0) throw system_failure("cannot write the output", code);
}

bool run(const Pipeline& pipeline, Engine& engine) {
  const StopFlag stop;
  const StopWatcher watcher(stop, pipeline.actions.prints() || pipeline.debug != Debug::off,
                            [&] { engine.abandon(); });
  Inbox inbox;
  std::future<void> input =
      std::async(std::launch::async, [&] { read_input(pipeline, inbox, stop); });

  bool succeeded = true;
  try {
    const absl::Cleanup end_input = [&] {
      stop.raise();
      inbox.queue.close();
    };
    feed(engine, inbox);
    input.get();
  } catch (const OutputClosed&) {
    // The reader has all that it wanted.
  } catch (const std::exception& error) {
    report(error.what());
    succeeded = false;
  }
  return engine.finish() && succeeded;
}

}  // namespace setsuna
