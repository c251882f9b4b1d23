#pragma once

#include <nlohmann/json.hpp>

#include "setsuna/base/clock.hpp"

/// For replies. Records have a writer of their own, and this header is slow to compile.
namespace setsuna {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8 become U+FFFD.
inline std::string text_of(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// Epoch milliseconds.
inline Json json_of(Instant time) { return time.time_since_epoch().count(); }

}  // namespace setsuna
