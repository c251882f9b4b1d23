#pragma once

#include <memory>
#include <vector>

#include "setsuna/base/printer.hpp"
#include "setsuna/base/section.hpp"
#include "setsuna/outputs/outbox.hpp"
#include "setsuna/routing/steps.hpp"

namespace setsuna {

/// What outputs work with. All of it outlives them.
struct OutputContext {
  Printer& printer;
};

struct OutputParts {
  /// Where it keeps records for its destinations, if it has any.
  std::vector<std::unique_ptr<Outbox>> outboxes;
  std::unique_ptr<Output> output;
};

/// The output of a type, with the section's keys. It notes a bad key and goes on, and throws Error
/// for what else is wrong. It touches nothing outside.
OutputParts make_output(std::string_view type, const Section& keys, const OutputContext& context,
                        Mistakes& mistakes);

}  // namespace setsuna
