#include "followed_file.hpp"

#include <absl/strings/str_replace.h>
#include <unistd.h>

#include <array>

#include "read_stream.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

constexpr size_t trail_bytes = 64;

/// A `*` stands for the path, with dots for its slashes.
std::string tag_for(const std::string& pattern, const std::string& path) {
  return absl::StrReplaceAll(pattern, {{"*", join(split(path, "/"), ".")}});
}

}  // namespace

std::string read_at(const Descriptor& file, off_t offset, size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(
      static_cast<size_t>(std::max<ssize_t>(0, pread(file.number(), bytes.data(), size, offset))));
  return bytes;
}

FollowedFile::FollowedFile(Descriptor file, std::string path, const FormatSettings& settings,
                           Intake& intake)
    : file_(std::move(file)),
      path_(std::move(path)),
      settings_(settings),
      intake_(intake),
      tag_(tag_for(intake.tag(), path_)),
      sink_(intake, tag_),
      format_(intake.make_format(settings, path_, tag_)) {}

template <typename Work>
void FollowedFile::use_format(const Work& work) {
  try {
    if (format_) work(*format_);
  } catch (const Error& error) {
    intake_.complain(fmt::format("{} is read no further: {}", path_, error.what()));
    ignore();
    has_failed_ = true;
  }
}

void FollowedFile::skip_to_end() {
  head_ = read_at(file_, 0, head_bytes);
  // A line that is still being written is read from its start.
  for (offset_ = lseek(file_.number(), 0, SEEK_END); offset_ > 0;) {
    const off_t start = std::max<off_t>(0, offset_ - off_t{read_size});
    const size_t end = read_at(file_, start, static_cast<size_t>(offset_ - start)).rfind('\n');
    offset_ = start + static_cast<off_t>(end + 1);
    if (end != std::string::npos) break;
  }
  const off_t start = std::max<off_t>(0, offset_ - off_t{trail_bytes});
  trail_ = read_at(file_, start, static_cast<size_t>(offset_ - start));
  if (offset_ == 0) return;

  // The lines that `offset` counts are among those passed over, and so are a table's headings.
  FormatSettings settings = settings_;
  settings.offset = 0;
  format_ = intake_.make_format(settings, path_ + " from where it ended", tag_);
  const std::string start_text =
      read_at(file_, 0, std::min(read_size, static_cast<size_t>(offset_)));
  use_format(
      [&](Format& format) { format.read(headings_in(start_text, settings_), wall_time(), sink_); });
}

bool FollowedFile::is_copied_by(std::string_view start) const {
  const std::string present = read_at(file_, 0, head_bytes);
  return std::ranges::any_of(
      std::array{&present, &head_, &earlier_head_}, [&](const std::string* head) {
        return !head->empty() && (start.starts_with(*head) || head->starts_with(start));
      });
}

bool FollowedFile::read(std::span<char> buffer) {
  const ssize_t size =
      pread(file_.number(), buffer.data(), buffer.size(), offset_ - std::ssize(trail_));
  if (size < 0) return false;
  const std::string_view bytes(buffer.data(), static_cast<size_t>(size));
  if (!bytes.starts_with(trail_)) {
    start_again();
    return true;
  }
  const std::string_view fresh = bytes.substr(trail_.size());
  const Duration now = steady_time();
  const Duration silence = now - std::exchange(last_waited_, now);
  if (fresh.empty()) {
    use_format([&](Format& format) { format.waited(silence, wall_time(), sink_); });
    return false;
  }
  if (offset_ == std::ssize(head_)) head_ += fresh.substr(0, head_bytes - head_.size());
  offset_ += std::ssize(fresh);
  trail_ = bytes.substr(bytes.size() - std::min(bytes.size(), trail_bytes));
  last_read_ = now;
  use_format([&](Format& format) { format.read(fresh, wall_time(), sink_); });
  return true;
}

int FollowedFile::timeout() const { return format_ ? timeout_for(*format_) : -1; }

void FollowedFile::end(Format::Ending ending) {
  use_format([&](Format& format) { format.end(ending, wall_time(), sink_); });
}

void FollowedFile::start_again() {
  const bool is_copy = !format_ && !has_failed_;
  end(Format::Ending::complete);
  if (!is_copy) format_ = intake_.make_format(settings_, path_, tag_);
  has_failed_ = false;
  offset_ = 0;
  trail_.clear();
  earlier_head_ = std::exchange(head_, {});
}

}  // namespace setsuna
