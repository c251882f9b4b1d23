#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "setsuna/base/counters.hpp"
#include "setsuna/base/printer.hpp"
#include "setsuna/rules/event.hpp"
#include "setsuna/sql/database.hpp"
#include "setsuna/state/store.hpp"

namespace setsuna {

struct ActionSettings {
  enum class Argument { json, csv };

  std::optional<std::string> script;
  Argument argument = Argument::json;
  int jobs = 8;
  /// Zero sets no limit.
  Duration script_timeout = std::chrono::minutes(5);

  std::optional<std::string> query;
  std::vector<std::string> webhooks;

  /// Print each event instead.
  bool dry_run = false;
};

/// What actions work with. All of it outlives them.
struct ActionContext {
  const Window& stream;
  sql::Database& database;
  Printer& printer;
  ActionCounters& counters;
  state::Store& store;
  const std::string& rule;
};

/// The owners of events in a store start with this, and go on to name their action.
constexpr std::string_view unfinished_events = "events: ";

using Actions = std::vector<std::unique_ptr<EventSink>>;

enum class Printed { record, event };

/// The actions that the settings ask for. If they ask for none, it may `otherwise` give one that
/// prints. Throws Error.
Actions make_actions(const ActionSettings& settings, std::optional<Printed> otherwise,
                     const ActionContext& context);

}  // namespace setsuna
