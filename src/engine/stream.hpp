#pragma once

#include <memory>
#include <optional>

#include "setsuna/share/follower.hpp"
#include "sharing.hpp"

namespace setsuna {

/// A window, and where its rows come from: this process, others, or both. It outlasts a reload.
/// Engine thread only.
///
/// First say what it is for with `set_use`, then `join`, then `start`; and all three again when
/// that has changed.
class Stream {
 public:
  struct Use {
    /// This process writes it. The next four are for that.
    bool is_own = false;
    bool is_published = false;
    bool is_named = false;
    Duration length = std::chrono::minutes(10);
    Columns declared_columns;

    /// A query reads it, this far back.
    bool is_read = false;
    Duration look_back{};
  };

  explicit Stream(std::string name) : window_(std::move(name), Use().length) {}

  [[nodiscard]] Window& window() { return window_; }
  [[nodiscard]] const Use& use() const { return use_; }
  [[nodiscard]] Counters& counters() const { return (*board_)->counters; }
  [[nodiscard]] share::OwnBoard& board() const { return *board_; }
  /// These two are known once it has started.
  [[nodiscard]] const share::Profile& profile() const { return profile_; }
  [[nodiscard]] bool is_private() const { return private_writer_.has_value(); }

  void set_use(Use use);
  /// Drops its rows, and stops writing and following.
  void leave();
  /// Learns what the other processes have. `own_names` are for a suggestion if none has it.
  void join(Sharing& sharing, Instant now, const std::vector<std::string>& own_names);
  /// Makes it ready for records, and lets other processes see it. Throws Error as Sharing does.
  void start(Sharing& sharing, SegmentRoom& room, share::Profile profile);

  /// Takes in what the others have added up to this time, and moves the window there.
  void advance(Instant now);
  /// Adds the others' rows up to the batch's time, and then the batch, still to be revealed.
  void append(const Batch& batch);
  /// The clock has been set.
  void follow_step(Duration step);
  /// Frees the files and the memory of what has expired and has been released.
  void tidy(Instant now);

  /// Reports it if it was needed and never came. Returns whether it did come.
  bool finish(Instant now);

 private:
  void follow(Instant now);
  void adopt_columns_of_other_writers(Instant now);

  Window window_;
  Use use_;
  share::Profile profile_;
  share::Membership* database_ = nullptr;
  std::optional<share::Follower> follower_;
  bool told_of_look_back_ = false;

  std::unique_ptr<share::OwnBoard> board_ = std::make_unique<share::OwnBoard>();
  /// One of these two keeps this process's batches.
  std::optional<share::Publisher> publisher_;
  std::optional<SegmentWriter> private_writer_;
};

}  // namespace setsuna
