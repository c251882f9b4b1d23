#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include "setsuna/base/clock.hpp"
#include "setsuna/base/descriptor.hpp"
#include "setsuna/base/error.hpp"

namespace setsuna {

/// Shows how much of a large file has been read, if stderr is a terminal.
class Progress {
 public:
  explicit Progress(int64_t file_size)
      : size_(file_size >= large_file && isatty(STDERR_FILENO) != 0 ? file_size : 0) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (size_ > 0) write_all(STDERR_FILENO, "\x1b[K");
  }

  void add(int64_t bytes) {
    read_ += bytes;
    if (size_ == 0 || steady_time() < next_) return;
    next_ = steady_time() + interval;
    // The cursor goes back to the start, so that whatever is printed next covers it.
    write_all(STDERR_FILENO, fmt::format("read {}% of {} MB\x1b[K\r",
                                         std::min(read_, size_) * 100 / size_, size_ / 1'000'000));
  }

 private:
  static constexpr int64_t large_file = 8'000'000;
  static constexpr Duration interval{100};

  int64_t size_;
  int64_t read_ = 0;
  Duration next_{};
};

}  // namespace setsuna
