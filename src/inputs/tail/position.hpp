#pragma once

#include <sys/stat.h>

#include <string>

#include "setsuna/base/files.hpp"
#include "setsuna/state/store.hpp"

namespace setsuna {

struct FileId {
  static FileId of(const struct stat& status) { return {status.st_dev, status.st_ino}; }
  auto operator<=>(const FileId&) const = default;

  uint64_t device;
  uint64_t inode;
};

/// How far a file has been read, and what it is known by.
struct Position {
  static constexpr size_t head_bytes = 256;
  static constexpr size_t trail_bytes = 64;

  static Position from(const state::Note& note) {
    return {{std::stoull(note.at(0)), std::stoull(note.at(1))},
            note.at(2),
            note.at(3),
            std::stoll(note.at(4)),
            note.at(5),
            note.at(6),
            note.at(7)};
  }
  [[nodiscard]] state::Note note() const {
    return {std::to_string(id.device),
            std::to_string(id.inode),
            pattern,
            path,
            std::to_string(offset),
            trail,
            head,
            headings};
  }
  [[nodiscard]] std::string key() const {
    return "file " + std::to_string(id.device) + " " + std::to_string(id.inode);
  }

  // Whether a file has the bytes that are known of what was read.
  [[nodiscard]] bool fits_head(const Descriptor& file) const {
    return read_at(file, 0, head.size()) == head;
  }
  [[nodiscard]] bool fits_trail(const Descriptor& file) const {
    return read_at(file, offset - std::ssize(trail), trail.size()) == trail;
  }
  [[nodiscard]] bool fits(const Descriptor& file) const {
    return fits_trail(file) && fits_head(file);
  }

  FileId id;
  /// What first found it, and under which name.
  std::string pattern;
  std::string path;
  off_t offset = 0;
  /// The bytes before the offset. If they have changed, it has been truncated and has grown again.
  std::string trail;
  /// Its first bytes.
  std::string head;
  /// What its format needs to read on from the offset, such as a CSV's header.
  std::string headings;
};

}  // namespace setsuna
