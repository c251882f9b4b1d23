#pragma once

#include <cassert>
#include <string>
#include <utility>

#include "setsuna/base/short_text.hpp"

namespace setsuna {

/// Appends many short pieces to a string faster than the string does, as it makes room for them
/// all at once. Leave the string alone while it lives.
class Appender {
 public:
  Appender(std::string& out, size_t most_bytes) : out_(out) {
    out.append(most_bytes, '\0');
    next_ = out.data() + out.size() - most_bytes;
  }
  Appender(const Appender&) = delete;
  Appender& operator=(const Appender&) = delete;
  ~Appender() {
    assert(next_ <= out_.data() + out_.size());
    out_.erase(static_cast<size_t>(next_ - out_.data()));
  }

  void operator+=(char c) { *next_++ = c; }

  void operator+=(std::string_view text) {
    copy_text(std::exchange(next_, next_ + text.size()), text);
  }

 private:
  std::string& out_;
  char* next_;
};

}  // namespace setsuna
