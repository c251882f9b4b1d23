#pragma once

#include <string_view>
#include <utility>

namespace setsuna {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  /// Takes the result of a system call, and throws Error, naming `attempt`, if the call failed.
  Descriptor(int result, std::string_view attempt);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  /// Hands it to another owner.
  int release() { return std::exchange(number_, -1); }
  /// Whether its file or folder has been removed.
  [[nodiscard]] bool is_unlinked() const;

 private:
  int number_ = -1;
};

/// Opens /dev/null for any of stdin, stdout and stderr that is closed, so that no file of ours gets
/// its number.
void reserve_standard_descriptors();

/// Raises the limit on open descriptors as far as is useful and allowed.
void allow_many_descriptors();
size_t descriptor_limit();

/// Writes every byte, waiting if it must. Returns 0, or the errno that stopped it.
int write_all(int descriptor, std::string_view bytes);

}  // namespace setsuna
