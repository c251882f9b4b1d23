#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace setsuna {

/// Finds where each array or object of a stream of JSON ends, as msgpack::Framer does.
class JsonFramer {
 public:
  /// The size of the value that `bytes` start with, white space before it included, once it is
  /// whole. Until then, each call must get the same bytes and more. Throws Error.
  std::optional<size_t> measure(std::string_view bytes);

 private:
  size_t size_ = 0;
  size_t depth_ = 0;
  bool in_string_ = false;
};

}  // namespace setsuna
