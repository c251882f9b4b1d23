#pragma once

#include <memory>

#include "setsuna/base/printer.hpp"
#include "setsuna/base/section.hpp"
#include "setsuna/routing/steps.hpp"

namespace setsuna {

/// What outputs work with. All of it outlives them.
struct OutputContext {
  Printer& printer;
};

/// The output of a type, with the section's keys. It notes a bad key and goes on, and throws Error
/// for what else is wrong.
std::unique_ptr<Output> make_output(std::string_view type, const Section& keys,
                                    const OutputContext& context, Mistakes& mistakes);

}  // namespace setsuna
