#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "setsuna/actions/actions.hpp"
#include "setsuna/base/section.hpp"
#include "setsuna/cluster/settings.hpp"
#include "setsuna/inputs/inputs.hpp"
#include "setsuna/rollup/settings.hpp"
#include "setsuna/routing/tag_pattern.hpp"
#include "setsuna/rules/settings.hpp"
#include "setsuna/share/settings.hpp"

/// A plain description of what to run. A command line and a configuration file both make one.
///
/// A `place` says where the user wrote a part, for messages. A reload keeps a part whose
/// `fingerprint` has not changed.
namespace setsuna {

struct RuleSettings {
  Condition condition;
  AlertSettings alert;
  ActionSettings actions;
  /// Zero sets no limit.
  Duration query_timeout{};
  std::string place;
  std::string fingerprint;
};

struct StreamSettings {
  std::string name;
  /// The user chose the name.
  bool is_named = true;
  /// If it is not given: ten minutes, or as far as the queries look back.
  std::optional<Duration> window;
  /// What is known of its columns.
  FormatOutline format{Keys::free};
  /// Its records come from clients, to whom it has promised to go on.
  bool is_served = true;
  std::vector<RuleSettings> rules;
};

struct Block {
  enum class Kind { filter, match, stream, rollup };

  Kind kind;
  TagPattern pattern;
  std::string place;
  /// In lower case. Empty for a match that holds blocks or sends to a label, and for a stream or a
  /// rollup.
  std::string type;
  /// The type's own.
  Section keys;
  std::optional<std::string> label;
  std::vector<Block> inner;
  StreamSettings stream;
  RollupSettings rollup;
  /// Of a rollup.
  std::string fingerprint;
};

struct SourceSettings {
  /// One, but for a one-liner with both servers.
  std::vector<InputSettings> inputs;
  /// They see its records first.
  std::vector<Block> blocks;
  std::optional<std::string> label;
  std::string place;
  std::string fingerprint;
};

struct AdminSettings {
  bool operator==(const AdminSettings& other) const {
    return endpoint == other.endpoint && token == other.token;
  }
  /// Throws Error if anyone could reach it.
  void check() const {
    if (!token && !endpoint.is_loopback())
      throw Error("others can reach {}, so it needs a token", endpoint.host);
  }

  Endpoint endpoint{.port = 8000};
  std::optional<std::string> token;
  std::string place;
};

/// What holds for a whole process, and so is not changed by a reload.
struct ProcessSettings {
  bool operator==(const ProcessSettings&) const = default;

  share::Address database;
  bool standalone = false;
  /// For its records. By default, a quarter of what there is.
  std::optional<int64_t> max_memory;
  Debug debug = Debug::off;
  std::optional<std::string> error_log;
  /// A daemon has one.
  std::optional<std::string> state_folder;
  /// What is saved outlasts a loss of power.
  bool syncs = false;
  std::optional<AdminSettings> admin;
  std::optional<cluster::Settings> cluster;
};

struct Pipeline {
  struct Label {
    std::string place;
    std::vector<Block> blocks;
  };

  /// A daemon has one. Its rules' events are routed, and no record can end it.
  std::optional<std::string> file;
  ProcessSettings process;
  /// It runs on its records' clock.
  bool replays = false;
  /// Other processes see its streams. A replay or a dry run may read theirs, and shows nothing.
  bool publishes = true;
  /// For the console's queries.
  Duration query_timeout{};

  std::vector<SourceSettings> sources;
  std::vector<Block> blocks;
  /// By name, with its `@`.
  std::map<std::string, Label> labels;
};

constexpr std::string_view root_label = "@ROOT";
constexpr std::string_view error_label = "@ERROR";

/// Calls `visit(Block&)` for every block of a Pipeline, wherever it is.
template <typename Whole, typename Visit>
void for_each_block(Whole& pipeline, const Visit& visit) {
  const auto walk = [&](const auto& self, auto& blocks) -> void {
    for (auto& block : blocks) {
      visit(block);
      self(self, block.inner);
    }
  };
  for (auto& source : pipeline.sources) walk(walk, source.blocks);
  walk(walk, pipeline.blocks);
  for (auto& [name, label] : pipeline.labels) walk(walk, label.blocks);
}

}  // namespace setsuna
