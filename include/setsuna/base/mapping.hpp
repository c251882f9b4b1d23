#pragma once

#include <cstddef>

namespace setsuna {

/// Owns writable mapped memory. Making one throws Error if it fails.
class Mapping {
 public:
  /// Zeroed, and of this process alone. Pages cost memory only once they are written.
  explicit Mapping(size_t size);
  /// The start of a file. Touch only what has been written to it: a full device answers with
  /// SIGBUS.
  Mapping(int file, size_t size);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  /// Puts the start of a file in its place, at the same address.
  void replace(int file);
  /// For a file: its pages stop counting as this process's memory, until they are read again.
  void drop_pages();

  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] size_t size() const { return size_; }

 private:
  char* data_;
  size_t size_;
};

}  // namespace setsuna
