#pragma once

#include <string>
#include <string_view>

#include "setsuna/record/batch.hpp"
#include "setsuna/record/json_string.hpp"
#include "setsuna/record/value.hpp"

namespace setsuna {

/// Appends a string, a number or null.
void append_json(std::string& out, Value value);

/// Appends it as the type that it came as.
void append_json(std::string& out, Field field);

/// Appends `"name":`, after a comma unless it opens its object.
void append_json_key(std::string& out, std::string_view name);

/// Appends records as `{"NAME":"field",…}`. It keeps the names of the last one ready.
class JsonRecordWriter {
 public:
  void append(std::string& out, const Record& record);

 private:
  std::shared_ptr<const Columns> columns_;
  std::vector<std::string> keys_;
  size_t keys_size_ = 0;
};

}  // namespace setsuna
