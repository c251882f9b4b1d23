#pragma once

#include <memory>

#include "records.hpp"
#include "setsuna/formats/format.hpp"

namespace setsuna {

/// Makes records of lines. Each format is one of these.
class Parser {
 public:
  virtual ~Parser() = default;

  /// The columns, if they are known before there is input.
  [[nodiscard]] virtual Columns known_columns() const { return {}; }

  virtual void parse(const Line& line, Records& records) = 0;

  /// For a text that came by itself, and is meant to be a record.
  virtual void parse_whole(const Line& line, Records& records) { parse(line, records); }

  /// Whether it holds lines that a short silence would decide.
  [[nodiscard]] virtual bool is_undecided() const { return false; }
  virtual void decide(Records& /*records*/) {}
  /// The number of the first line of a record that it has not given yet, or 0.
  [[nodiscard]] virtual int64_t first_held_line() const { return 0; }

  /// What it keeps of a record of several lines.
  [[nodiscard]] virtual size_t held_bytes() const { return 0; }

  /// There are no more lines.
  virtual void end(Format::Ending /*ending*/, Records& /*records*/) {}
};

// Each throws Error for settings that it cannot use.

std::unique_ptr<Parser> make_split_parser(const FormatSettings& settings);
std::unique_ptr<Parser> make_table_parser(const FormatSettings& settings);
std::unique_ptr<Parser> make_top_parser(const FormatSettings& settings);
std::unique_ptr<Parser> make_csv_parser(const FormatSettings& settings);
std::unique_ptr<Parser> make_tsv_parser(const FormatSettings& settings);
std::unique_ptr<Parser> make_json_parser(const FormatSettings& settings);
std::unique_ptr<Parser> make_logfmt_parser(const FormatSettings& settings);
std::unique_ptr<Parser> make_ltsv_parser(const FormatSettings& settings);
std::unique_ptr<Parser> make_syslog_parser(const FormatSettings& settings);
std::unique_ptr<Parser> make_access_parser(const FormatSettings& settings);
std::unique_ptr<Parser> make_none_parser(const FormatSettings& settings);
std::unique_ptr<Parser> make_regex_parser(const FormatSettings& settings);

}  // namespace setsuna
