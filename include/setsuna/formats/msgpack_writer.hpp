#pragma once

#include <string>
#include <string_view>

#include "setsuna/record/batch.hpp"

namespace setsuna::msgpack {

/// In the forms that readers from before 2013 know too.
void append_text(std::string& out, std::string_view text);
void append_integer(std::string& out, int64_t number);
/// As Fluentd's extension.
void append_time(std::string& out, EventTime time);

// The members or the bytes must follow.
void start_array(std::string& out, size_t members);
void start_map(std::string& out, size_t pairs);
void start_binary(std::string& out, size_t bytes);

/// Appends a map, with each field as the type that it came as. A number that no 64 bits hold
/// exactly is rounded to a double.
void append_record(std::string& out, const Record& record);

/// A nested field. It stays text if it is too deep, or has an escape that is no character.
void append_nested(std::string& out, std::string_view json);

/// Of an array or an object. Throws Error.
std::string from_json(std::string_view json);

}  // namespace setsuna::msgpack
