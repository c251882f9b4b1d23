#pragma once

#include <string>

#include "setsuna/record/batch.hpp"

namespace setsuna {

/// Appends one field, quoted if RFC 4180 asks for that.
void append_csv(std::string& out, std::string_view text);

/// The same for a file that may be opened as a spreadsheet: a text that would be a formula there
/// gets a `'` in front.
void append_cell(std::string& out, std::string_view text);

/// Appends the fields as one RFC 4180 line, without its line end. A first field that would read as
/// a command's option is quoted too.
void append_csv(std::string& out, const Record& record);

}  // namespace setsuna
