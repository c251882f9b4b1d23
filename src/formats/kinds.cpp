#include "kinds.hpp"

#include <array>

#include "line_format.hpp"
#include "replay/replay.hpp"
#include "setsuna/base/kinds.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

/// Which further settings a format heeds, and what it does with a bad record.
enum class Family {
  /// -column and -sep. A bad record stops the run.
  delimited,
  /// Sizes become numbers. A bad record stops the run.
  report,
  /// A bad record is skipped.
  document,
  /// --multiline. A bad record is skipped.
  log
};

struct FormatKind {
  std::string_view name;
  std::unique_ptr<Parser> (*make)(const FormatSettings&);
  Family family;
  Keys keys;
  /// Unless -column takes its place.
  bool has_header = false;
};

constexpr FormatKind split_kind{"", make_split_parser, Family::delimited, Keys::fixed};
constexpr FormatKind regex_kind{"regex", make_regex_parser, Family::log, Keys::fixed};
constexpr std::array named_kinds{
    FormatKind{"table", make_table_parser, Family::report, Keys::by_table, true},
    FormatKind{"top", make_top_parser, Family::report, Keys::fixed},
    FormatKind{"csv", make_csv_parser, Family::delimited, Keys::fixed, true},
    FormatKind{"tsv", make_tsv_parser, Family::delimited, Keys::fixed, true},
    FormatKind{"json", make_json_parser, Family::document, Keys::free},
    FormatKind{"logfmt", make_logfmt_parser, Family::log, Keys::free},
    FormatKind{"ltsv", make_ltsv_parser, Family::log, Keys::free},
    FormatKind{"syslog", make_syslog_parser, Family::log, Keys::fixed},
    FormatKind{"access", make_access_parser, Family::log, Keys::fixed},
    FormatKind{"none", make_none_parser, Family::log, Keys::fixed}};

const FormatKind& kind_of(const FormatSettings& settings) {
  if (!settings.name) return settings.regex ? regex_kind : split_kind;
  if (settings.regex) throw Error("--regex is a format of its own, and cannot go with --format");
  return *at_place("--format", [&] { return &find_kind(named_kinds, *settings.name, "format"); });
}

void check_options(const FormatSettings& settings, const FormatKind& kind) {
  const auto refuse_if = [&](bool misplaced, std::string_view option) {
    if (!misplaced) return;
    throw Error(
        "{} has no meaning {}", option,
        kind.name.empty() ? "without --format table" : fmt::format("in the format {}", kind.name));
  };
  const bool split = &kind == &split_kind;
  refuse_if(kind.family != Family::delimited && !settings.columns.names.empty(), "-column");
  refuse_if(kind.family != Family::delimited && !settings.separator.empty(), "-sep");
  refuse_if(!split && settings.columns.last_takes_rest, "a column that ends in ...");
  refuse_if(!split && settings.by_pause, "-dst 2");
  refuse_if(!split && kind.family != Family::log && settings.multiline, "--multiline");
  refuse_if(kind.name != "table" && settings.keep_first, "--keep-first");
  if (settings.by_pause && settings.multiline)
    throw Error("-dst 2 and --multiline are two ways to end a record; choose one");
  const ReplaySettings& replay = settings.replay;
  if (!replay.column && (replay.format || replay.zone || replay.reorder))
    throw Error("--time-format, --timezone and --reorder need --time COLUMN");
}

}  // namespace

std::unique_ptr<Parser> make_parser(const FormatSettings& settings) {
  const FormatKind& kind = kind_of(settings);
  check_options(settings, kind);
  return kind.make(settings);
}

bool has_header(const FormatSettings& settings) {
  return kind_of(settings).has_header && settings.columns.names.empty();
}

std::unique_ptr<Format> make_format(const FormatSettings& settings, InputCounters& counters) {
  const FormatKind& kind = kind_of(settings);
  const bool skip = settings.skip_bad_records.value_or(kind.family == Family::document ||
                                                       kind.family == Family::log);
  const auto bad = std::make_shared<BadRecords>(skip, counters, settings.on_bad_record);
  auto lines = make_line_format(make_parser(settings), settings, bad, counters);
  return settings.replay.column ? make_replay(std::move(lines), settings.replay, kind.keys, bad)
                                : std::move(lines);
}

FormatOutline outline_format(const FormatSettings& settings) {
  InputCounters unused;
  make_format(settings, unused);
  const FormatKind& kind = kind_of(settings);
  return {kind.keys, kind.make(settings)->known_columns(), kind.family == Family::report};
}

}  // namespace setsuna
