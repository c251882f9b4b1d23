#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "setsuna/engine/pipeline.hpp"
#include "setsuna/share/follower.hpp"
#include "setsuna/share/publisher.hpp"

namespace setsuna {

/// The windows that a process works with: its own stream's, and those of other processes that its
/// queries read. Engine thread only.
///
/// First `open` the others and say what the queries `need`, then `join`, then `publish`.
class Streams {
 public:
  /// `columns` are the own stream's, if they are known.
  Streams(const Pipeline& pipeline, const Columns& columns);

  [[nodiscard]] Window& own() { return windows_.front(); }
  [[nodiscard]] const Window& own() const { return windows_.front(); }
  /// The way from a query's view of a window to the window itself.
  Window& window_of(const Window& stream) {
    return *std::ranges::find(windows_, stream.name(), &Window::name);
  }
  [[nodiscard]] const std::deque<Window>& all() const { return windows_; }
  /// It rises whenever a window's columns change.
  [[nodiscard]] int64_t version() const;
  [[nodiscard]] Counters& counters() const { return board_->counters; }

  /// A window for another process's stream, which need not exist yet. Null if nothing is shared.
  const Window* open(std::string_view name);
  /// A query reads the stream, this far back.
  void need(const Window& stream, Duration look_back);

  /// Learns what the other processes have. Throws Error if the pipeline cannot do without them.
  void join(Instant now);
  /// Lets them see this process. Its window has its final length.
  void publish(share::Profile profile);

  /// Adds the other processes' rows up to the batch's time, and then the batch, still to be
  /// revealed.
  void append(const Batch& batch);
  /// Lets time pass, and takes in what the others have added.
  void advance(Instant now);
  /// Frees what has expired. Whoever keeps rows must have let the hidden ones go.
  void release(Instant now);

  /// Reports the streams that were needed and never came. Returns whether there are
  /// none.
  bool finish(Instant now);

 private:
  struct Need {
    Window* window;
    Duration look_back{};
    std::optional<share::Follower> follower;
    bool told_of_look_back = false;
  };

  [[nodiscard]] bool needs_others() const { return named_ || windows_.size() > 1; }
  void do_without_sharing(const Error& cause);
  void follow(Instant now);
  void adopt_columns_of_other_writers(Instant now);
  void report_absence(const Window& stream) const;

  std::optional<share::Address> address_;
  /// A replay or a dry run may read other streams, but shows nothing of its own.
  bool publishes_;
  bool named_;
  std::shared_ptr<const Columns> declared_columns_;
  std::deque<Window> windows_;
  std::deque<Need> needs_;

  share::OwnBoard board_;
  std::optional<share::Membership> database_;
  /// One of these two keeps the own stream's batches.
  std::optional<share::Publisher> publisher_;
  std::optional<SegmentWriter> private_writer_;
  Instant next_tidy_;
};

}  // namespace setsuna
