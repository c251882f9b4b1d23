#pragma once

#include <atomic>
#include <future>

#include "setsuna/base/bounded_queue.hpp"
#include "setsuna/engine/pipeline.hpp"
#include "setsuna/share/notice.hpp"

namespace setsuna {

class Source;

struct Arrival {
  const Source* source;
  Delivery delivery;
  /// For how long in all the inputs had been kept waiting before it.
  Duration held;
  /// If its input waits for it to be safe.
  std::optional<std::promise<void>> receipt;
};

/// The batches that wait for the engine.
using Inbox = BoundedQueue<Arrival>;

/// A source's inputs and their threads. It outlasts a reload that does not change it.
class Source final : InputSink {
 public:
  /// With no `counters` it has its own, on a card. It has the notes of an earlier source with the
  /// same port, or else the same `identity`. Throws Error for bad settings.
  Source(std::vector<InputSettings> settings, InputCounters* counters, state::Store& store,
         const std::string& identity);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  /// Its inbox must have room, or be closed.
  ~Source() override { stop(); }

  [[nodiscard]] std::vector<Claim> claims() const;
  /// Where its records come from. It has been opened.
  [[nodiscard]] std::string name() const;
  // Of its first input.
  [[nodiscard]] const std::string& type() const { return settings_.front().type; }
  [[nodiscard]] Listeners listeners() const { return inputs_.front()->listeners(); }
  [[nodiscard]] share::Notice& notice() { return notice_; }

  [[nodiscard]] const state::Notebook& notebook() const { return notebook_; }
  void set_durable(bool is_durable) { is_durable_ = is_durable; }

  /// Starts to listen, unless it does. Throws Error.
  void open();
  /// Starts the threads, unless they have been. A source with no notes takes over those that
  /// sources of its type have left. When one input ends, the others are stopped.
  void start(Inbox& inbox);
  /// Any thread may call it.
  void stop() const { stop_->raise(); }
  /// Whether all that it will give is in the inbox.
  [[nodiscard]] bool has_ended() const { return !threads_.empty() && running_ == 0; }
  /// After that: what has made it fail, once.
  std::optional<std::string> take_failure();
  /// Until its threads have ended.
  void wait() const;
  /// After that, or before a start: makes it as new, but for its counts.
  void renew();

 private:
  [[nodiscard]] bool is_durable() const override { return is_durable_; }
  bool deliver(Delivery delivery) override;
  void inherit_notes();

  std::vector<InputSettings> settings_;
  share::Notice notice_;
  InputCounters& counters_;
  state::Store& store_;
  /// What the owners of the notes of its type start with.
  std::string kind_;
  std::atomic<bool> is_durable_ = false;
  std::vector<std::unique_ptr<Input>> inputs_;
  state::Notebook notebook_;
  bool is_open_ = false;
  std::unique_ptr<StopFlag> stop_ = std::make_unique<StopFlag>();
  Inbox* inbox_ = nullptr;
  std::atomic<size_t> running_ = 0;
  std::vector<std::future<void>> threads_;
};

}  // namespace setsuna
