#pragma once

#include <simdjson.h>

namespace setsuna {

/// This thread's, for a text of this size. What it has read lasts until the next call.
simdjson::ondemand::parser& json_parser_for(size_t size);

}  // namespace setsuna
