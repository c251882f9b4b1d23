#pragma once

#include <functional>
#include <memory>

#include "event_records.hpp"
#include "setsuna/rules/rule.hpp"
#include "setsuna/share/notice.hpp"
#include "stream.hpp"

namespace setsuna {

/// A rule with its queries and its actions. It outlasts a reload that does not change it.
struct StandingRule {
  struct Surroundings {
    Printer& printer;
    const Pace& pace;
    state::Store& store;
    /// It has a card of its own, and its events are routed.
    bool in_daemon;
    /// Null if there can be no such stream.
    std::function<std::shared_ptr<Stream>(std::string_view)> find_stream;
  };

  /// Throws Error for any mistake that shows in the settings.
  StandingRule(RuleSettings given, const std::shared_ptr<Stream>& own,
               const Surroundings& surroundings);

  [[nodiscard]] Stream& stream_of(const Window& window) const;
  /// It rises whenever the columns of one of its streams change.
  [[nodiscard]] int64_t version() const;

  /// Whether a trigger, a key or a query may mean this column.
  [[nodiscard]] bool names(std::string_view column) const;

  RuleSettings settings;
  /// Its own first.
  std::vector<std::shared_ptr<Stream>> streams;
  share::Notice notice;
  sql::Database database;
  Rule rule;
  /// In a daemon.
  EventRecords* events = nullptr;
  bool has_actions = false;
  /// For `setsuna status`.
  std::string description;

  /// The version that it is prepared for, or has been found not to fit.
  int64_t prepared_version = 0;
  bool fits = true;
  bool has_started = false;
};

}  // namespace setsuna
