#pragma once

#include <memory>
#include <vector>

#include "setsuna/archive/archives.hpp"
#include "setsuna/base/printer.hpp"
#include "setsuna/base/section.hpp"
#include "setsuna/outputs/outbox.hpp"
#include "setsuna/routing/steps.hpp"

namespace setsuna {

/// What outputs work with. The printer outlives them.
struct OutputContext {
  Printer& printer;
  std::filesystem::path state_folder;
  /// What is saved must outlast a loss of power.
  bool syncs = false;
};

struct OutputParts {
  /// Where it keeps records for its destinations, if it has any.
  std::vector<std::unique_ptr<Outbox>> outboxes;
  std::unique_ptr<Output> output;
  /// If its records can be searched.
  std::optional<archive::Archive> archive;
};

/// The output of a type, with the section's keys. It notes a bad key and goes on, and throws Error
/// for what else is wrong. It touches nothing outside.
OutputParts make_output(std::string_view type, const Section& keys, const OutputContext& context,
                        Mistakes& mistakes);

}  // namespace setsuna
