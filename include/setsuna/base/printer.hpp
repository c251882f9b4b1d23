#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "setsuna/base/clock.hpp"

namespace setsuna {

enum class Debug { off, on, only };

/// Standard output: events and `-debug` lines, in order and in whole lines. Engine thread only.
class Printer {
 public:
  /// `write` gets the lines at each flush. What it throws passes to the printer's caller.
  Printer(Debug debug, std::function<void(std::string_view)> write)
      : debug_(debug), write_(std::move(write)) {}

  /// Prints the line that `compose(std::string&)` appends. If that throws, nothing is printed.
  template <typename Compose>
  void print(const Compose& compose) {
    const size_t start = pending_.size();
    try {
      compose(pending_);
    } catch (...) {
      pending_.resize(start);
      throw;
    }
    pending_ += '\n';
    if (debug_ == Debug::only) pending_.resize(start);
    if (pending_.size() >= flush_size) flush();
  }

  [[nodiscard]] bool debugging() const { return debug_ != Debug::off; }

  /// Prints `Debug : <date> - - <label>=[<text>]`, if debugging.
  void debug(Instant time, std::string_view label, std::string_view text);

  void flush();

 private:
  static constexpr size_t flush_size = 64 * 1024UL;

  Debug debug_;
  std::function<void(std::string_view)> write_;
  std::string pending_;
};

}  // namespace setsuna
