#pragma once

#include <deque>
#include <memory>
#include <span>
#include <string>

#include "intake.hpp"
#include "position.hpp"

namespace setsuna {

/// One open file, whatever becomes of its name. It hands over its records together with its
/// position after them.
class FollowedFile {
 public:
  /// It is read from the position on.
  FollowedFile(Descriptor file, Position position, const FormatSettings& settings, Intake& intake);

  [[nodiscard]] const Descriptor& descriptor() const { return file_; }
  [[nodiscard]] const Position& position() const { return position_; }
  /// When it was last truncated, on the steady clock, and its position until then. Latest first.
  [[nodiscard]] const std::deque<std::pair<Duration, Position>>& earlier_lives() const {
    return earlier_lives_;
  }
  /// Once for each truncation that has been noticed: its position until then.
  std::optional<Position> take_truncation() { return std::exchange(truncation_, std::nullopt); }
  /// Of its position, less the bytes of records that are not whole yet.
  [[nodiscard]] state::Edit note() const;

  /// As a read does.
  void look_for_truncation();
  /// Reads once. Returns whether there was anything.
  bool read(std::span<char> buffer);
  /// How long it can wait for bytes before it has records to give, as `poll` wants it.
  [[nodiscard]] int timeout() const;
  /// On the steady clock.
  [[nodiscard]] Duration last_read() const { return last_read_; }
  /// It is over, and is forgotten.
  void end();

 private:
  template <typename Work>
  void use_format(const Work& work);
  void start_format();
  void start_again();
  void take(std::string_view fresh);
  void hand_over(state::Edit edit);

  Descriptor file_;
  Position position_;
  const FormatSettings& settings_;
  Intake& intake_;
  std::string tag_;
  /// Null once what the file holds now has made it fail.
  std::unique_ptr<Format> format_;
  /// Not before the first read, as a format may hand over bad records, and so wait.
  bool has_started_ = false;
  /// Whether it has handed over a position in what the file holds now.
  bool is_noted_ = false;
  BatchList records_;
  /// Whether the format has had no bytes of the file, and whether it has given no record.
  bool is_at_start_ = true;
  bool lacks_headings_ = true;
  std::deque<std::pair<Duration, Position>> earlier_lives_;
  std::optional<Position> truncation_;
  Duration last_read_ = steady_time();
  Duration last_waited_ = last_read_;
};

/// Moves a position to the start of the line that `offset` is in, and so many lines further back.
void move_to_line(Position& position, const Descriptor& file, off_t offset, int64_t lines_back = 0);

}  // namespace setsuna
