#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <mutex>

#include "setsuna/base/descriptor.hpp"
#include "setsuna/state/frames.hpp"
#include "setsuna/state/store.hpp"

namespace setsuna::state {

/// A queue of batches on disk: a folder with a file for each chunk. One thread writes, and another
/// may read.
///
/// Batches become part of it with a commit of the store, so together with the notes and with those
/// of other buffers: `write`, commit, and then `confirm`; or `take_back` if any of that has failed.
/// A chunk never changes once it can be read.
class Buffer {
 public:
  struct Chunk {
    /// 32 hexadecimal digits, which no other chunk anywhere has.
    std::string id;
    std::filesystem::path path;
    size_t size;
    /// A file for the reader's own use. It is removed with the chunk.
    std::filesystem::path scratch;
  };

  /// What `take` does while there is no chunk.
  enum class Reading { waits, hurries, has_stopped };

  /// Throws Error if a later version has written a chunk there. It changes nothing.
  static void check_versions(const std::filesystem::path& folder);
  /// Throws Error.
  static Unframed read(const Chunk& chunk);

  /// Takes over the chunks that are there, without what was written and not committed. All buffers
  /// of a store share `progress`. Throws Error.
  Buffer(std::filesystem::path folder, const Notebook& progress, bool syncs);

  // For the writer.

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  /// While nobody reads. Throws Error.
  void rename(const std::string& name);
  void set_chunk_size(size_t bytes) { chunk_size_ = bytes; }

  void add(const Batch& batch);
  [[nodiscard]] size_t unwritten_bytes() const { return unwritten_.size(); }
  [[nodiscard]] int64_t unwritten_records() const { return unwritten_records_; }
  /// Throws Error.
  void write();
  void confirm();
  void take_back();

  /// Written or not.
  [[nodiscard]] int64_t bytes() const { return confirmed_bytes_ + std::ssize(unwritten_); }
  /// Of those that the reader does not have. Gives how many records it held, if there is one.
  std::optional<int64_t> drop_oldest();
  void set_reading(Reading reading);

  // For a writer that is its own reader.

  /// The key of its note in `progress`.
  [[nodiscard]] const std::string& writer() const { return writer_; }
  void forget_unwritten();
  /// Ends the open chunk, and gives all, oldest first.
  std::vector<Chunk> end_chunks();
  /// One that has ended, if it is there.
  void drop(const std::string& id);

  // For the reader.

  /// The oldest chunk, until `give_back` or `remove`. If there is none, the open one is ended once
  /// it has this age.
  std::optional<Chunk> take(Duration age);
  void give_back();
  void remove();
  /// Any thread may ask.
  [[nodiscard]] int64_t confirmed_bytes() const { return confirmed_bytes_; }

 private:
  struct File {
    std::string id;
    /// What has been confirmed, and what has been written.
    size_t size = 0;
    size_t written = 0;
  };

  void make_folder() const;
  void recover();
  [[nodiscard]] Chunk chunk_of(const File& file) const;
  void write_piece(std::string_view frames);
  void end_open();
  void erase(const std::deque<File>::iterator& file);

  std::filesystem::path folder_;
  const Notebook& progress_;
  const bool syncs_;
  /// The second half of the ids of the chunks that this object makes. The first is their number.
  const std::string writer_;
  uint64_t next_number_ = 0;
  size_t chunk_size_ = SIZE_MAX;

  FrameWriter frames_;
  std::string unwritten_;
  /// Where each of its frames ends.
  std::vector<size_t> frame_ends_;
  int64_t unwritten_records_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<File> ended_;
  /// At most one, except between `write` and what follows that. Then they are the writer's alone.
  std::deque<File> open_;
  Descriptor last_open_;
  /// On the steady clock, while an open one has confirmed records.
  std::optional<Duration> open_since_;
  /// The reader wants that one, and has found it being written.
  bool is_overdue_ = false;
  bool is_writing_ = false;
  bool is_taken_ = false;
  Reading reading_ = Reading::waits;
  std::atomic<int64_t> confirmed_bytes_ = 0;
};

}  // namespace setsuna::state
