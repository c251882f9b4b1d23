#pragma once

#include <deque>
#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "setsuna/base/error.hpp"
#include "setsuna/record/segment.hpp"
#include "setsuna/window/row.hpp"

namespace setsuna {

/// The recent rows of one stream, oldest first. Engine thread only.
///
/// Appended rows are revealed one by one, so that a rule sees the window as of its own record
/// however the input was batched. Visible rows are [begin(), end()): those revealed, with
/// now - length < time.
class Window {
 public:
  Window(std::string name, Duration length) : name_(std::move(name)), length_(length) {}
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Duration length() const { return length_; }
  void set_length(Duration length) { length_ = length; }

  /// Without the built-in two. It only grows, so a ColumnId stays good.
  [[nodiscard]] const Columns& columns() const { return columns_; }
  /// Adds the names that it does not have in any letter case.
  void add_columns(const Columns& names);
  [[nodiscard]] std::optional<ColumnId> find_column(std::string_view name) const;
  /// Throws Error, with the nearest name, if there is none.
  [[nodiscard]] ColumnId column(std::string_view name) const;
  /// That error. The nearest name may also be one of `other_names`.
  [[nodiscard]] Error no_column(std::string_view name, Columns other_names = {}) const;

  /// Stores a batch, whose times do not go back, and adds its columns.
  void append(const Batch& batch);

  /// Reveals the next appended row, if there is one, and moves the window to its time.
  std::optional<Row> reveal() {
    if (end_ == stored_end_) return std::nullopt;
    const Row row = newest_.at(end_++);
    if (row.time() > now_) advance(row.time());
    return row;
  }

  /// Hides the rows that have expired by `now`. An earlier time changes nothing.
  void advance(Instant now);

  /// Frees the segments that hold only hidden rows. Whoever keeps rows must have let those go.
  void release();
  /// The time by which `advance` and `release` will free something, if there is anything.
  [[nodiscard]] std::optional<Instant> next_release() const;

  [[nodiscard]] Instant now() const { return now_; }
  [[nodiscard]] RowId begin() const { return begin_; }
  [[nodiscard]] RowId end() const { return end_; }
  [[nodiscard]] size_t bytes() const;

  /// Finds rows that are not yet released: any in logarithmic time, a neighbour of the last at
  /// once.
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
  struct Part {
    explicit Part(size_t capacity) : segment(capacity) {}

    Segment segment;
    std::forward_list<Layout> layouts;
    size_t batches = 0;
    RowId end = 0;
    Instant last_time;
  };

  Part& part_for(BatchView batch);
  const Layout& layout_for(const std::shared_ptr<const Columns>& names, Part& part);

  std::string name_;
  Duration length_;
  Columns columns_;
  /// By upper-case name.
  std::unordered_map<std::string, ColumnId> column_ids_{{std::string(row_id_name), row_id_column},
                                                        {std::string(time_name), time_column}};

  std::deque<Part> parts_;
  std::deque<StoredBatch> batches_;
  int64_t released_batches_ = 0;

  Instant now_ = Instant::min();
  RowId begin_ = 0;
  RowId end_ = 0;
  RowId stored_end_ = 0;
  Cursor oldest_{*this};
  Cursor newest_{*this};
};

}  // namespace setsuna
