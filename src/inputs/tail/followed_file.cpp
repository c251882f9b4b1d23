#include "followed_file.hpp"

#include <absl/strings/str_replace.h>
#include <unistd.h>

#include "read_stream.hpp"
#include "setsuna/base/files.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

/// A `*` stands for the path, with dots for its slashes.
std::string tag_for(const std::string& pattern, const std::string& path) {
  return absl::StrReplaceAll(pattern, {{"*", join(split(path, "/"), ".")}});
}

/// Whether a text's first line has a word of the headings, and so is no row.
bool starts_with_headings(std::string_view text, std::string_view headings) {
  constexpr std::string_view breaks = ",;|\t\r\n\" ";
  const std::vector<std::string> words = split(text.substr(0, text.find('\n')), breaks);
  return std::ranges::find_first_of(words, split(headings, breaks)) != words.end();
}

}  // namespace

void move_to_line(Position& position, const Descriptor& file, off_t offset, int64_t lines_back) {
  constexpr off_t step = 4096;
  for (int64_t line_ends = lines_back + 1; offset > 0 && line_ends > 0;) {
    const off_t start = std::max<off_t>(0, offset - step);
    const std::string bytes = read_at(file, start, static_cast<size_t>(offset - start));
    const auto end = std::find_if(bytes.rbegin(), bytes.rend(),
                                  [&](char c) { return c == '\n' && --line_ends == 0; });
    offset = start + (bytes.rend() - end);
  }
  const off_t start = std::max<off_t>(0, offset - off_t{Position::trail_bytes});
  position.offset = offset;
  position.trail = read_at(file, start, static_cast<size_t>(offset - start));
  // If it has been truncated meanwhile, no bytes will be found to match these.
  position.trail.resize(static_cast<size_t>(offset - start));
}

FollowedFile::FollowedFile(Descriptor file, Position position, const FormatSettings& settings,
                           Intake& intake)
    : file_(std::move(file)),
      position_(std::move(position)),
      settings_(settings),
      intake_(intake),
      tag_(tag_for(intake.tag(), position_.path)) {
  if (position_.headings.empty() && position_.offset > 0)
    position_.headings = headings_in(
        read_at(file_, 0, std::min(read_size, static_cast<size_t>(position_.offset))), settings_);
}

template <typename Work>
void FollowedFile::use_format(const Work& work) {
  try {
    if (format_) work(*format_);
  } catch (const Error& error) {
    intake_.complain(fmt::format("{} is read no further: {}", position_.path, error.what()));
    format_.reset();
  }
}

void FollowedFile::start_format() {
  has_started_ = true;
  is_at_start_ = position_.offset == 0;
  lacks_headings_ = position_.headings.empty();
  if (is_at_start_) {
    format_ = intake_.make_format(settings_, position_.path, tag_);
    return;
  }
  // The lines that `offset` counts are among those passed over, and so are a table's headings.
  FormatSettings settings = settings_;
  settings.offset = 0;
  format_ = intake_.make_format(
      settings, fmt::format("{} from byte {}", position_.path, position_.offset), tag_);
  use_format([&](Format& format) { format.read(position_.headings, wall_time(), records_); });
}

state::Edit FollowedFile::note() const {
  Position whole = position_;
  const int64_t held = format_ ? format_->held_lines() : 0;
  if (held > 0 || !whole.trail.ends_with('\n')) move_to_line(whole, file_, whole.offset, held);
  return {whole.key(), whole.note()};
}

void FollowedFile::look_for_truncation() {
  if (!position_.fits(file_)) start_again();
}

bool FollowedFile::read(std::span<char> buffer) {
  if (!has_started_) start_format();
  std::string& trail = position_.trail;
  const ssize_t size =
      pread(file_.number(), buffer.data(), buffer.size(), position_.offset - std::ssize(trail));
  if (size < 0) return false;
  const std::string_view bytes(buffer.data(), static_cast<size_t>(size));
  if (!bytes.starts_with(trail) || !position_.fits_head(file_)) {
    start_again();
    return true;
  }
  const std::string_view fresh = bytes.substr(trail.size());
  const Duration now = steady_time();
  const Duration silence = now - std::exchange(last_waited_, now);
  if (fresh.empty()) {
    use_format([&](Format& format) { format.waited(silence, wall_time(), records_); });
  } else {
    if (position_.offset == std::ssize(position_.head))
      position_.head += fresh.substr(0, Position::head_bytes - position_.head.size());
    position_.offset += std::ssize(fresh);
    trail = bytes.substr(bytes.size() - std::min(bytes.size(), Position::trail_bytes));
    last_read_ = now;
    take(fresh);
  }
  if (!std::exchange(is_noted_, true) || !fresh.empty() || !records_.batches.empty())
    hand_over(note());
  return !fresh.empty();
}

void FollowedFile::take(std::string_view fresh) {
  if (is_at_start_) {
    // A writer that does not append leaves a hole where it had been before a truncation.
    fresh.remove_prefix(std::min(fresh.find_first_not_of('\0'), fresh.size()));
    if (fresh.empty()) return;
    is_at_start_ = false;
    // One that goes on after a truncation does not write its header again.
    lacks_headings_ = lacks_headings_ || starts_with_headings(fresh, position_.headings);
    if (lacks_headings_) position_.headings.clear();
    if (!lacks_headings_)
      use_format([&](Format& format) { format.read(position_.headings, wall_time(), records_); });
  }
  use_format([&](Format& format) { format.read(fresh, wall_time(), records_); });
  if (!records_.batches.empty() && std::exchange(lacks_headings_, false))
    position_.headings = headings_in(read_at(file_, 0, read_size), settings_);
}

void FollowedFile::hand_over(state::Edit edit) {
  for (Batch& batch : records_.batches) batch.tag = tag_;
  intake_.deliver({std::exchange(records_.batches, {}), {std::move(edit)}});
}

int FollowedFile::timeout() const { return format_ ? timeout_for(*format_) : -1; }

void FollowedFile::end() {
  use_format([&](Format& format) { format.end(Format::Ending::complete, wall_time(), records_); });
  hand_over({position_.key()});
}

void FollowedFile::start_again() {
  constexpr size_t most_lives = 4;
  use_format([&](Format& format) { format.end(Format::Ending::complete, wall_time(), records_); });
  // The new position is saved only after those of its copies, which are known by the old one.
  hand_over({position_.key(), position_.note()});
  is_noted_ = false;
  truncation_ = position_;
  earlier_lives_.emplace_front(steady_time(), position_);
  if (earlier_lives_.size() > most_lives) earlier_lives_.pop_back();
  position_.offset = 0;
  position_.trail.clear();
  position_.head.clear();
  start_format();
}

}  // namespace setsuna
