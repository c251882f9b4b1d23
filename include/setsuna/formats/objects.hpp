#pragma once

#include <string>
#include <string_view>

#include "setsuna/formats/collector.hpp"
#include "setsuna/formats/msgpack.hpp"

namespace setsuna {

// Each reads a whole body: objects, or arrays of them, one after another. It passes over the first
// `skip` records, and returns how many there were in all. Each throws Error, naming the record.

size_t read_json_objects(std::string& body, size_t skip, Collector& records);
size_t read_msgpack_objects(std::string_view body, size_t skip, Collector& records);

/// Adds the members of the map that comes next to the record that has not ended. Throws Error.
void read_msgpack_members(msgpack::Reader& reader, Collector& records);
/// A shortcut, for bytes that need not have been framed. If they start with a map of scalars that
/// has the keys of the last record, it adds that as a row that is yet to be ended, and returns its
/// size. Otherwise 0.
size_t read_msgpack_row(std::string_view bytes, Collector& records);

/// Passes the value that comes next, and gives it as JSON, with null for what that cannot hold.
std::string describe_msgpack(msgpack::Reader& reader);

}  // namespace setsuna
