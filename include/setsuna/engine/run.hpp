#pragma once

#include "setsuna/engine/engine.hpp"

namespace setsuna {

/// Writes to standard output, for a Printer. Throws OutputClosed if nobody reads it any more, and
/// Error for any other failure.
void write_standard_output(std::string_view bytes);
struct OutputClosed {};

/// Feeds the engine from its inputs until they end, a signal comes or the output is closed,
/// and waits for the actions. It reports what fails, and returns whether nothing did.
bool run(const Pipeline& pipeline, Engine& engine);

}  // namespace setsuna
