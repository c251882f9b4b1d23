#pragma once

#include "parser.hpp"
#include "text_cursor.hpp"

namespace setsuna {

/// Adds a line's pairs. Returns what is wrong with it, if anything is.
using ReadPairs = std::string_view (*)(TextCursor line, Records& records);

/// For a format whose lines are keys and values.
std::unique_ptr<Parser> make_pairs_parser(ReadPairs read, const FormatSettings& settings);

}  // namespace setsuna
