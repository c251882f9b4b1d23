#pragma once

#include <string>
#include <string_view>

#include "setsuna/record/batch.hpp"

namespace setsuna::msgpack {

/// In the forms that readers from before 2013 know too.
void append_text(std::string& out, std::string_view text);
void append_integer(std::string& out, int64_t number);

// The members or the bytes must follow.
void start_array(std::string& out, size_t members);
void start_map(std::string& out, size_t pairs);
void start_binary(std::string& out, size_t bytes);

/// Appends Forward's `[time, record]`, with each field as the type that it came as. A number that
/// no 64 bits hold exactly is rounded to a double. It keeps the names of the last one ready.
class EntryWriter {
 public:
  void append(std::string& out, EventTime time, const Record& record);

 private:
  template <typename Out>
  void write(Out& out, EventTime time, const Record& record, size_t present) const;

  std::shared_ptr<const Columns> columns_;
  std::vector<std::string> keys_;
  size_t keys_size_ = 0;
};

/// A nested field. It stays text if it is too deep, or has an escape that is no character.
void append_nested(std::string& out, std::string_view json);

/// Of an array or an object. Throws Error.
std::string from_json(std::string_view json);

}  // namespace setsuna::msgpack
