#pragma once

#include "setsuna/base/section.hpp"
#include "setsuna/formats/settings.hpp"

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
    /// The same, but only once its period has ended and has been quiet for a while.
    final,
    at_end
  };

  /// From when a period counts as final, by its end or its last change, whichever is later.
  [[nodiscard]] Instant quiet_at(Instant last_news) const;
  /// All by which records are read, as texts, and back.
  [[nodiscard]] std::vector<std::string> reading() const;
  void set_reading(const std::vector<std::string>& texts);

  std::string name = "rollup";
  std::vector<Statement> statements;
  Emit emit = Emit::changes;
  Duration flush_interval = std::chrono::seconds(60);
  Duration retain = std::chrono::days(7);
  /// Empty, or it ends in a dot.
  std::string tag_prefix = "merged.";
  /// Its zone is also that of the calendar.
  ReplaySettings time;

  /// The names that FROM may give, beside the last parts of tags, and their patterns.
  std::vector<std::pair<std::string, std::string>> streams;
  /// If not, FROM must name the one stream.
  bool has_tags = true;
};

/// Reads the keys of a `<rollup>`.
RollupSettings read_rollup_keys(const Section& section, Mistakes& mistakes);

}  // namespace setsuna
