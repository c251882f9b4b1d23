#pragma once

#include <memory>
#include <optional>

#include "setsuna/base/descriptor.hpp"
#include "setsuna/base/mapping.hpp"
#include "setsuna/record/batch.hpp"

namespace setsuna {

/// A mapping in which batches lie end to end, each run of them after the names of its columns. They
/// never move, and are all freed together.
///
/// One process appends, and then publishes the new length. So readers in other processes need no
/// lock, and see whole batches whatever becomes of the writer.
class Segment {
 public:
  /// The room to allow for the segment's own use.
  static constexpr size_t overhead = 64;
  static constexpr size_t smallest = 256UL << 10;
  /// Only a batch that is larger makes a larger one.
  static constexpr size_t largest_usual = 8UL << 20;

  enum class Medium { memory, disk };

  /// In this process's memory. Throws Error.
  explicit Segment(size_t capacity);
  /// In a file of zeros, or one that `prepare` has set up, in any process. Throws Error.
  explicit Segment(Descriptor file, Medium medium = Medium::memory);

  /// Makes an empty file a segment, with a copy of another's content if one is given. Returns 0 or
  /// an errno.
  static int prepare(int file, size_t capacity, const Segment* content = nullptr);

  /// Gives nothing if the segment or its device is full.
  std::optional<BatchView> append(BatchView batch);
  /// Closes the file. There will be no more appends through this object.
  void seal();

  [[nodiscard]] Medium medium() const { return medium_; }
  [[nodiscard]] size_t capacity() const { return mapping_.size(); }
  [[nodiscard]] std::string_view published() const;
  /// Of its newest record, if it has any.
  [[nodiscard]] std::optional<Instant> last_time() const;

 private:
  struct Header;
  [[nodiscard]] Header& header() const;

  Descriptor file_;
  Mapping mapping_;
  Medium medium_ = Medium::memory;
};

/// A batch in a segment, which it keeps alive.
struct PlacedBatch {
  std::shared_ptr<const Segment> segment;
  std::shared_ptr<const Columns> columns;
  BatchView view;
  /// To be added to its times: by how much the clock has been set since its writer started.
  Duration step{};
};

}  // namespace setsuna
