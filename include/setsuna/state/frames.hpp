#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "setsuna/record/batch.hpp"

/// A batch as it is stored, with its tag, its names and its senders' times:
///
///     hash of the rest, 8 bytes | four sizes, 4 bytes each | tag | names | batch | event times
namespace setsuna::state {

class FrameWriter {
 public:
  void append(std::string& out, const Batch& batch);

 private:
  std::shared_ptr<const Columns> columns_;
  std::string names_;
};

struct Unframed {
  [[nodiscard]] int64_t records() const;

  std::vector<Batch> batches;
  /// The bytes that were passed over, as they are part of no good frame.
  size_t damaged = 0;
};

Unframed read_frames(std::string_view bytes);

}  // namespace setsuna::state
