#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "setsuna/base/error.hpp"
#include "setsuna/record/segment.hpp"
#include "setsuna/window/row.hpp"

namespace setsuna {

class Window;

/// A stream has no column of this name, at least so far.
class UnknownColumn : public Error {
 public:
  UnknownColumn(const Error& message, const Window& window, std::string_view column)
      : Error(message), stream(&window), name(column) {}

  const Window* stream;
  std::string name;
};

/// The rows that one writer has put into a window. Any thread can read them, whatever becomes of
/// that.
struct PinnedRows {
  std::string stream;
  Duration length;
  Columns columns;
  /// Oldest first.
  std::vector<std::shared_ptr<const Segment>> segments;
  /// As in PlacedBatch.
  Duration step;
};

/// The recent rows of one stream, oldest first. Engine thread only.
///
/// Appended rows are revealed one by one, so that a rule sees the window as of its own record
/// however the input was batched. Visible rows are [begin(), end()): those revealed, with
/// now - length < time.
class Window {
 public:
  Window(std::string name, Duration length)
      : name_(std::move(name)), length_(length), schema_(name_) {}
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Duration length() const { return length_; }
  void set_length(Duration length) { length_ = length; }

  /// Why it lacks rows that it should have, if it does. No query may be answered from it then.
  [[nodiscard]] const std::optional<std::string>& gap() const { return gap_; }
  void set_gap(std::optional<std::string> reason) { gap_ = std::move(reason); }

  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] Schema& schema() { return schema_; }
  /// Adds a column that no record has brought as a key. It may be a path into the rows that are
  /// here.
  void await_column(const std::string& name);

  /// Throws UnknownColumn, with the nearest name, if there is none.
  [[nodiscard]] ColumnId column(std::string_view name) const;
  /// That error. The nearest name may also be one of `other_names`.
  [[nodiscard]] UnknownColumn no_column(std::string_view name, Columns other_names = {}) const;

  /// Adds a batch, whose times do not go back, and its columns. Its rows count as no older than the
  /// row before them, or than `earliest`.
  void append(const PlacedBatch& batch, Instant earliest = Instant::min());

  /// Reveals the next appended row, if there is one, and moves the window to its time.
  std::optional<Row> reveal() {
    if (end_ == stored_end_) return std::nullopt;
    const Row row = newest_.at(end_++);
    if (row.time() > now_) advance(row.time());
    return row;
  }
  /// The time of the row that would be revealed, if there is one.
  std::optional<Instant> next_time() {
    return end_ == stored_end_ ? std::nullopt : std::optional(newest_.at(end_).time());
  }
  /// Reveals all of them, and advances to `now`.
  void reveal_all(Instant now);

  /// Hides the rows that have expired by `now`, or by the latest time given before.
  void advance(Instant now);
  /// The clock has been set. Each row keeps its age, and so gets a new time.
  void follow_step(Duration step);
  /// Hides all rows. Those that come next may be older than they were.
  void clear();

  /// Lets go of the batches that have only hidden rows. Whoever keeps rows must have let those go,
  /// except any that expire at this very time: what is due then has yet to be done.
  void release();

  [[nodiscard]] Instant now() const { return now_; }
  [[nodiscard]] RowId begin() const { return begin_; }
  [[nodiscard]] RowId end() const { return end_; }
  /// The end of the rows that have been appended, revealed or not.
  [[nodiscard]] RowId stored_end() const { return stored_end_; }
  /// What the batches that it holds take.
  [[nodiscard]] size_t bytes() const { return bytes_; }
  /// It has had only one writer.
  [[nodiscard]] PinnedRows pin() const;

  /// Finds rows that are not yet released: any in logarithmic time; the newest, or a neighbour of
  /// the last, at once.
  class Cursor {
   public:
    explicit Cursor(const Window& window) : window_(&window) {}

    Row at(RowId id) {
      if (id < first_ || id >= end_) seek(id);
      return {*batch_, static_cast<uint32_t>(id - first_)};
    }

   private:
    void seek(RowId id);

    const Window* window_;
    const StoredBatch* batch_ = nullptr;
    /// Counted from the first batch that the window ever had.
    int64_t batch_number_ = 0;
    RowId first_ = 0;
    RowId end_ = 0;
  };

 private:
  void look_for_paths(RowId begin);

  std::string name_;
  Duration length_;
  std::optional<std::string> gap_;

  Schema schema_;

  std::deque<StoredBatch> batches_;
  size_t bytes_ = 0;
  int64_t released_batches_ = 0;
  /// The segments that the batches lie in, each with the end of its rows.
  std::unordered_map<std::shared_ptr<const Segment>, RowId> segments_;

  Instant now_ = Instant::min();
  Instant last_time_ = Instant::min();
  RowId begin_ = 0;
  RowId end_ = 0;
  RowId stored_end_ = 0;
  Cursor oldest_{*this};
  Cursor newest_{*this};
};

}  // namespace setsuna
