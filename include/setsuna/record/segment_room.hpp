#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "setsuna/record/segment.hpp"

namespace setsuna {

/// Keeps count of the memory that a process's segments take, and sends those past a limit to disk.
/// Engine thread only, but any thread may free its segments, and they may outlive it.
class SegmentRoom {
 public:
  SegmentRoom(int64_t most_bytes, std::string disk_folder)
      : most_bytes_(most_bytes), disk_folder_(std::move(disk_folder)) {}

  /// Where the next one should lie. Memory, even past the limit, if the disk has no room.
  /// `failures` says how many in a row have turned out to be full.
  Segment::Medium choose(size_t capacity, int failures);
  /// Counts it for as long as it lives.
  std::shared_ptr<Segment> count(std::unique_ptr<Segment> segment);
  /// One that no other process sees. Throws Error.
  std::shared_ptr<Segment> make_private(size_t capacity, int failures);

  /// Why memory is past its limit, if it is. No more records should be taken then.
  [[nodiscard]] const std::optional<std::string>& shortage() const { return shortage_; }
  /// Finds out whether that is over.
  void review();

 private:
  /// A file with no name, and with that much room. Throws Error.
  [[nodiscard]] Descriptor reserve(size_t capacity) const;

  int64_t most_bytes_;
  std::string disk_folder_;
  std::shared_ptr<std::atomic<int64_t>> bytes_ = std::make_shared<std::atomic<int64_t>>();
  std::optional<std::string> shortage_;
};

}  // namespace setsuna
