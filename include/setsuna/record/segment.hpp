#pragma once

#include <cstddef>

#include "setsuna/record/batch.hpp"

namespace setsuna {

/// A mapping in which batches lie end to end. They never move, and are all freed together.
class Segment {
 public:
  /// Pages cost memory only once they are written. Throws Error if none can be had.
  explicit Segment(size_t capacity);
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;
  ~Segment();

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool has_room(BatchView batch) const {
    return batch.bytes().size() <= capacity_ - size_;
  }

  /// Copies a batch for which there is room.
  BatchView append(BatchView batch);

 private:
  char* bytes_;
  size_t capacity_;
  size_t size_ = 0;
};

}  // namespace setsuna
