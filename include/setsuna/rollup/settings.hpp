#pragma once

#include "setsuna/base/section.hpp"
#include "setsuna/formats/settings.hpp"
#include "setsuna/routing/tag_pattern.hpp"

namespace setsuna {

struct RollupSettings {
  struct Statement {
    std::string sql;
    std::string place;
  };

  /// When a group that has changed is sent.
  enum class Emit {
    /// Each `flush_interval`.
    changes,
    /// Once its period has ended, and it has been quiet for a moment.
    final,
    at_end
  };

  std::string name = "rollup";
  std::vector<Statement> statements;
  Emit emit = Emit::changes;
  Duration flush_interval = std::chrono::seconds(60);
  Duration retain = std::chrono::days(7);
  /// Empty, or it ends in a dot.
  std::string tag_prefix = "merged.";
  /// Its zone is also that of the calendar.
  ReplaySettings time;

  /// The names that FROM may give, beside the last parts of tags.
  std::vector<std::pair<std::string, TagPattern>> streams;
  /// If not, FROM must name the one stream.
  bool has_tags = true;
};

/// Reads the keys of a `<rollup>`.
RollupSettings read_rollup_keys(const Section& section, Mistakes& mistakes);

}  // namespace setsuna
