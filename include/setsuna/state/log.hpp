#pragma once

#include "setsuna/state/buffer.hpp"

namespace setsuna::state {

/// The batches that a part has had since it last put all it knows into notes. Like a Buffer, it
/// changes with a commit of the store. Engine thread only.
class Log {
 public:
  /// `owner` is for its own notes. Throws Error.
  Log(const std::filesystem::path& folder, Store& store, const std::string& owner, bool syncs);

  /// Gives the batches that were committed after the last cut. Throws Error.
  void replay(const std::function<void(const Batch&)>& read);

  void add(const Batch& batch) { buffer_.add(batch); }
  /// Since the last cut.
  [[nodiscard]] int64_t bytes() const { return buffer_.bytes() - cut_bytes_; }
  /// Whether it should be cut now, while its disk still has room for the notes that that takes.
  [[nodiscard]] bool crowds_disk() const { return bytes() > free_bytes_ / 8; }
  void set_free_bytes(int64_t bytes) { free_bytes_ = bytes; }
  /// The notes that wait for the next commit hold all that it has had.
  void cut();

  /// Above 0 while any batch would be lost without a commit.
  [[nodiscard]] size_t unwritten_bytes() const { return buffer_.unwritten_bytes() + owed_bytes_; }
  void write() { buffer_.write(); }
  void confirm();
  void take_back() { buffer_.take_back(); }

 private:
  Notebook notebook_;
  Buffer buffer_;
  /// The oldest chunks, which go with the next commit.
  Note cut_ids_;
  int64_t cut_bytes_ = 0;
  /// What was cut before it was written.
  size_t owed_bytes_ = 0;
  int64_t free_bytes_ = INT64_MAX;
};

}  // namespace setsuna::state
