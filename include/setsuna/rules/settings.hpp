#pragma once

#include <optional>
#include <string>
#include <vector>

#include "setsuna/base/clock.hpp"
#include "setsuna/record/batch.hpp"

namespace setsuna {

/// All of it must hold.
struct Condition {
  struct Query {
    enum class Language { sql, easy };

    Language language;
    std::string text;
  };

  std::vector<std::string> triggers;
  std::vector<Query> queries;
  /// An SQL query holds if its first value is at least 1, not if it has a row.
  bool count = false;
};

/// What a rule makes of its matches and misses. With none of it, each match is an event.
struct AlertSettings {
  /// Whether its events are `firing` and `resolved`.
  [[nodiscard]] bool tells_changes() const { return on_change || absent; }
  bool operator==(const AlertSettings&) const = default;

  /// If it is not given, the stream's.
  std::optional<std::string> name;
  /// Triggers that pick the records which the rule looks at.
  std::vector<std::string> where;
  Columns per;

  std::optional<Duration> cooldown;
  std::optional<Duration> hold_for;
  bool on_change = false;

  std::optional<Duration> every;

  std::optional<Duration> absent;
  /// The path of a file.
  std::optional<std::string> expect;
  std::optional<Duration> forget;
};

/// Throws Error for a combination that has no meaning.
void check_combination(const Condition& condition, const AlertSettings& alert);

}  // namespace setsuna
