#pragma once

#include "parser.hpp"

namespace setsuna {

/// The parser that the settings name. Throws Error if they are wrong, or do not go together.
std::unique_ptr<Parser> make_parser(const FormatSettings& settings);

/// Whether its first lines name the columns.
bool has_header(const FormatSettings& settings);

}  // namespace setsuna
