#include "setsuna/state/buffer.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "setsuna/base/files.hpp"
#include "setsuna/base/random_id.hpp"
#include "setsuna/state/folder.hpp"
#include "setsuna/state/version.hpp"

namespace setsuna::state {
namespace {

namespace fs = std::filesystem;

/// A chunk's file starts with these eight bytes, the last of which is its version. Frames follow.
constexpr std::string_view chunk_head = "setsuna\x01";
constexpr size_t half_id = 16;

std::vector<std::string> chunk_ids_in(const fs::path& folder) {
  std::vector<std::string> ids;
  for (const fs::path& path : list_folder(folder)) {
    const std::string id = path.stem();
    if (path.extension() == ".chunk" && id.size() == 2 * half_id &&
        id.find_first_not_of("0123456789abcdef") == std::string::npos)
      ids.push_back(id);
  }
  return ids;
}

}  // namespace

void Buffer::check_versions(const fs::path& folder) {
  for (const std::string& id : chunk_ids_in(folder)) {
    const std::string path = folder / (id + ".chunk");
    const std::string head = read_at(open_to_read(path), 0, chunk_head.size());
    if (head.size() == chunk_head.size() && head.starts_with(chunk_head.substr(0, head.size() - 1)))
      check_version(path, static_cast<uint8_t>(head.back()), chunk_head.back());
  }
}

Unframed Buffer::read(const Chunk& chunk) {
  std::error_code problem;
  const bool is_gone = !fs::exists(chunk.path, problem) && !problem;
  const std::string bytes = is_gone ? "" : read_all(open_to_read(chunk.path), chunk.path);
  const std::string_view confirmed = std::string_view(bytes).substr(0, chunk.size);
  Unframed content =
      read_frames(confirmed.substr(confirmed.starts_with(chunk_head) ? chunk_head.size() : 0));
  content.damaged += chunk.size - confirmed.size();
  return content;
}

Buffer::Buffer(fs::path folder, const Notebook& progress, bool syncs)
    : folder_(std::move(folder)), progress_(progress), syncs_(syncs), writer_(random_id()) {
  recover();
  try {
    make_folder();
  } catch (const Error&) {
    // The first write will try again, and tell.
  }
  progress_.put(writer_, {"", "0"});
}

void Buffer::make_folder() const {
  if (access(folder_.c_str(), F_OK) == 0) return;
  make_private_folder(folder_);
  if (!syncs_) return;
  sync_folder(folder_.parent_path());
  sync_folder(folder_.parent_path().parent_path());
}

/// A writer's note has the id of its last committed chunk, and how much of that is. A writer with
/// no note has been through this.
void Buffer::recover() {
  const Notes progress = progress_.read();
  for (std::string& id : chunk_ids_in(folder_)) {
    const fs::path path = chunk_of({id}).path;
    std::error_code problem;
    size_t size = fs::file_size(path, problem);
    const auto note = progress.find(id.substr(half_id));
    if (!problem && note != progress.end() && id >= note->second.at(0)) {
      size = id == note->second[0] ? std::min<size_t>(size, std::stoull(note->second.at(1))) : 0;
      fs::resize_file(path, size, problem);
    }
    if (problem) throw system_failure("cannot recover " + path.native(), problem.value());
    next_number_ = std::stoull(id.substr(0, half_id), nullptr, 16) + 1;
    confirmed_bytes_ += static_cast<int64_t>(size);
    ended_.push_back({std::move(id), size});
    if (size == 0) erase(ended_.end() - 1);
  }
}

Buffer::Chunk Buffer::chunk_of(const File& file) const {
  return {file.id, folder_ / (file.id + ".chunk"), file.size, folder_ / (file.id + ".scratch")};
}

void Buffer::rename(const std::string& name) {
  const fs::path folder = folder_.parent_path() / name;
  if (::rename(folder_.c_str(), folder.c_str()) != 0)
    throw system_failure("cannot rename " + folder_.native(), errno);
  folder_ = folder;
}

void Buffer::add(const Batch& batch) {
  frames_.append(unwritten_, batch);
  frame_ends_.push_back(unwritten_.size());
  unwritten_records_ += batch.view().size();
}

void Buffer::write() {
  if (unwritten_.empty()) return;
  {
    const std::lock_guard lock(mutex_);
    is_writing_ = true;
  }
  for (size_t start = 0; start < unwritten_.size();) {
    if (open_.empty() || open_.back().written >= chunk_size_) {
      open_.push_back({fmt::format("{:016x}{}", next_number_++, writer_)});
      const std::string path = chunk_of(open_.back()).path;
      make_folder();
      last_open_ = {
          open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR),
          "cannot make " + path};
      write_piece(chunk_head);
      if (syncs_) sync_folder(folder_);
    }
    const size_t room = chunk_size_ - std::min(chunk_size_ - 1, open_.back().written);
    const size_t end =
        *std::ranges::lower_bound(frame_ends_, start + std::min(room, unwritten_.size() - start));
    write_piece(std::string_view(unwritten_).substr(start, end - start));
    if (syncs_ && fdatasync(last_open_.number()) != 0)
      throw system_failure("cannot write in " + folder_.native(), errno);
    start = end;
  }
  progress_.put(writer_, {open_.back().id, std::to_string(open_.back().written)});
}

void Buffer::write_piece(std::string_view frames) {
  if (const int code = write_all(last_open_.number(), frames); code != 0)
    throw system_failure("cannot write in " + folder_.native(), code);
  open_.back().written += frames.size();
}

void Buffer::confirm() {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(is_writing_, false)) return;
  const bool is_news = open_.back().size == 0 || open_.back().written >= chunk_size_ || is_overdue_;
  for (File& file : open_)
    confirmed_bytes_ += static_cast<int64_t>(file.written - std::exchange(file.size, file.written));
  while (open_.size() > 1 || (!open_.empty() && open_.front().size >= chunk_size_)) end_open();
  // The reader may never find it between two writes.
  if (std::exchange(is_overdue_, false) && !open_.empty()) end_open();
  if (!open_.empty() && !open_since_) open_since_ = steady_time();
  forget_unwritten();
  if (is_news) changed_.notify_all();
}

/// What was confirmed before is ended, so that it can be sent and make room.
void Buffer::take_back() {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(is_writing_, false)) return;
  is_overdue_ = false;
  while (!open_.empty()) {
    std::error_code ignored;
    fs::resize_file(chunk_of(open_.front()).path, open_.front().size, ignored);
    end_open();
    if (ended_.back().size == 0) erase(ended_.end() - 1);
  }
  changed_.notify_all();
}

void Buffer::end_open() {
  ended_.push_back(std::move(open_.front()));
  open_.pop_front();
  open_since_.reset();
  if (open_.empty()) last_open_ = {};
}

void Buffer::erase(const std::deque<File>::iterator& file) {
  const Chunk chunk = chunk_of(*file);
  unlink(chunk.path.c_str());
  unlink(chunk.scratch.c_str());
  confirmed_bytes_ -= static_cast<int64_t>(file->size);
  ended_.erase(file);
}

std::optional<int64_t> Buffer::drop_oldest() {
  const std::lock_guard lock(mutex_);
  const int taken = is_taken_ ? 1 : 0;
  if (std::ssize(ended_) == taken && !open_.empty()) end_open();
  if (std::ssize(ended_) == taken) return std::nullopt;
  const int64_t records = read(chunk_of(ended_[taken])).records();
  erase(ended_.begin() + taken);
  return records;
}

void Buffer::forget_unwritten() {
  unwritten_.clear();
  frame_ends_.clear();
  unwritten_records_ = 0;
}

std::vector<Buffer::Chunk> Buffer::end_chunks() {
  const std::lock_guard lock(mutex_);
  if (!open_.empty()) end_open();
  std::vector<Chunk> chunks;
  for (const File& file : ended_) chunks.push_back(chunk_of(file));
  return chunks;
}

void Buffer::drop(const std::string& id) {
  const std::lock_guard lock(mutex_);
  if (const auto file = std::ranges::find(ended_, id, &File::id); file != ended_.end()) erase(file);
}

void Buffer::set_reading(Reading reading) {
  const std::lock_guard lock(mutex_);
  reading_ = reading;
  changed_.notify_all();
}

std::optional<Buffer::Chunk> Buffer::take(Duration age) {
  std::unique_lock lock(mutex_);
  while (reading_ != Reading::has_stopped) {
    if (!ended_.empty()) {
      is_taken_ = true;
      return chunk_of(ended_.front());
    }
    if (!open_since_) {
      if (reading_ == Reading::hurries) break;
      changed_.wait(lock);
    } else if (const Duration left = *open_since_ + age - steady_time();
               left > Duration() && reading_ == Reading::waits) {
      changed_.wait_for(lock, left);
    } else if (is_writing_) {
      is_overdue_ = true;
      changed_.wait(lock);
    } else {
      end_open();
    }
  }
  return std::nullopt;
}

void Buffer::give_back() {
  const std::lock_guard lock(mutex_);
  is_taken_ = false;
}

void Buffer::remove() {
  const std::lock_guard lock(mutex_);
  is_taken_ = false;
  erase(ended_.begin());
}

}  // namespace setsuna::state
