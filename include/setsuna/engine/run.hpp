#pragma once

#include <functional>

#include "setsuna/engine/control.hpp"
#include "setsuna/engine/engine.hpp"

namespace setsuna {

/// What a Printer's writer throws when nobody reads any more.
struct OutputClosed {};

/// Reads a daemon's file again, and notes what is wrong with it.
using Reread = std::function<Pipeline(Mistakes&)>;

/// Keeps a SIGHUP that comes before `run` for it, so that it does not end the process.
void hold_back_reloads();

/// Feeds the engine from its sources until they end, a signal comes or the output is closed, and
/// waits for the actions. With `reread`, SIGHUP reloads. It reports what fails, and returns whether
/// nothing did.
bool run(const Pipeline& pipeline, Engine& engine, Attendant* attendant = nullptr,
         const Reread& reread = {});

}  // namespace setsuna
