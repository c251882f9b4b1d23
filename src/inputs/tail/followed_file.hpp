#pragma once

#include <sys/types.h>

#include <memory>
#include <span>
#include <string>

#include "intake.hpp"

namespace setsuna {

/// One open file, whatever becomes of its name, and how far it has been read.
class FollowedFile {
 public:
  /// Throws Error.
  FollowedFile(Descriptor file, std::string path, const FormatSettings& settings, Intake& intake);

  /// The name under which it was found.
  [[nodiscard]] const std::string& path() const { return path_; }

  /// Passes over the lines that it has now, except a header that its format needs.
  void skip_to_end();
  /// It will give no records.
  void ignore() { format_.reset(); }
  /// Whether a file that starts so looks like a copy of this one, as it is or as it was last.
  [[nodiscard]] bool is_copied_by(std::string_view start) const;

  /// Reads once. Returns whether there was anything.
  bool read(std::span<char> buffer);
  /// How long it can wait for bytes before it has records to give, as `poll` wants it.
  [[nodiscard]] int timeout() const;
  /// On the steady clock.
  [[nodiscard]] Duration last_read() const { return last_read_; }
  void end(Format::Ending ending);

 private:
  template <typename Work>
  void use_format(const Work& work);
  void start_again();

  Descriptor file_;
  std::string path_;
  const FormatSettings& settings_;
  Intake& intake_;
  std::string tag_;
  TaggingSink sink_;
  /// Null while it is ignored.
  std::unique_ptr<Format> format_;
  /// It is ignored for what it holds now, and not as a copy.
  bool has_failed_ = false;

  off_t offset_ = 0;
  /// The bytes before the offset. If they have changed, it has been truncated and has grown again.
  std::string trail_;
  std::string head_;
  std::string earlier_head_;
  Duration last_read_ = steady_time();
  Duration last_waited_ = last_read_;
};

/// Up to so many bytes of a file.
std::string read_at(const Descriptor& file, off_t offset, size_t size);
constexpr size_t head_bytes = 256;

}  // namespace setsuna
