#pragma once

#include "parser.hpp"

namespace setsuna {

/// Cuts bytes into lines, joins those that make one record, and gives them to the parser.
std::unique_ptr<Format> make_line_format(std::unique_ptr<Parser> parser,
                                         const FormatSettings& settings,
                                         std::shared_ptr<BadRecords> bad, InputCounters& counters);

}  // namespace setsuna
