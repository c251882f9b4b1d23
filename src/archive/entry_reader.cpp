#include "setsuna/archive/entry_reader.hpp"

#include <absl/strings/match.h>

#include <cmath>

#include "setsuna/base/text.hpp"
#include "setsuna/record/json.hpp"
#include "setsuna/record/nested.hpp"
#include "setsuna/record/timestamp.hpp"

namespace setsuna::archive {
namespace {

using Alias = std::pair<std::string_view, Column>;
constexpr std::array aliases{Alias{"message", content}, Alias{"msg", content},
                             Alias{"log", content}, Alias{"hostname", host}};

using LevelName = std::pair<const char*, std::string_view>;
constexpr std::array level_names{
    LevelName{"trace", "1"},  LevelName{"debug", "1"},    LevelName{"info", "2"},
    LevelName{"notice", "2"}, LevelName{"warn", "3"},     LevelName{"warning", "3"},
    LevelName{"error", "4"},  LevelName{"err", "4"},      LevelName{"fatal", "5"},
    LevelName{"crit", "5"},   LevelName{"critical", "5"}, LevelName{"panic", "5"}};
/// For syslog's severities, from 0.
constexpr std::string_view severity_levels = "55543221";

/// Between values, so that a keyword does not run from one into the next.
constexpr char value_end = '\x1f';

/// Also one that is written as a text, or as `3.0`.
std::optional<double> number_in(Field field) {
  const std::string_view text = trim(field.text);
  return is_json_number(text) ? std::optional(first_number(text).real()) : std::nullopt;
}

std::optional<int32_t> integer_in(Field field) {
  const auto number = number_in(field);
  const bool is_one = number && std::abs(*number) <= INT32_MAX && *number == std::floor(*number);
  return is_one ? std::optional(static_cast<int32_t>(*number)) : std::nullopt;
}

Text level_named(std::string_view word) {
  for (const auto& [name, number] : level_names) {
    if (absl::EqualsIgnoreCase({word.data(), word.size()}, name)) return number;
  }
  return std::nullopt;
}

Text level_of_severity(Field field) {
  const auto severity = integer_in(field);
  if (!severity || *severity < 0 || *severity >= std::ssize(severity_levels))
    return level_named(field.text);
  return severity_levels.substr(*severity, 1);
}

/// The values inside some JSON, as they read without its escapes.
void append_scalars(std::string& out, std::string_view json) {
  std::string scratch;
  for_each_scalar(json, [&](Member member) {
    if (const Field value = member.unescaped(scratch); !value.is_null())
      out.append(value.text) += value_end;
  });
}

}  // namespace

EntryReader::Plan EntryReader::plan_for(const Columns& names) {
  Plan plan{{}, place_of(names, "logTime"), place_of(names, "severity")};
  const auto offer = [&](std::string_view name, Column column) {
    if (const size_t place = place_of(names, name); place < names.size())
      plan.offers.push_back({place, column});
  };
  for (const ColumnKind& kind : std::span(columns).first(fields)) {
    offer(kind.key, kind.column);
    if (kind.name != kind.key) offer(kind.name, kind.column);
  }
  for (const auto& [name, column] : aliases) offer(name, column);
  return plan;
}

const Entry& EntryReader::read(const Batch& batch, const Record& record, uint64_t serial) {
  const Plan& plan = plans_.get(record.columns, plan_for);
  left_.clear();
  record.batch.for_each_field(record.index,
                              [&](size_t /*column*/, Field field) { left_.push_back(field); });
  left_.push_back(absent_field);

  entry_.texts = {};
  for (const auto& [place, column] : plan.offers) {
    Field& field = left_[place];
    if (entry_.texts[column]) continue;
    if (field.is_null() || fill(column, field)) field = absent_field;
  }
  if (!entry_.texts[level]) entry_.texts[level] = level_of_severity(left_[plan.severity]);
  if (entry_.texts[app].value_or("").empty()) {
    entry_.texts[app] = batch.tag;
    if (!entry_.texts[tag]) entry_.texts[tag] = batch.tag;
  }

  const auto given = checked_span(std::floor(number_in(left_[plan.log_time]).value_or(0)));
  const bool has_time = given && given->count() > 0 && has_timestamp(Instant(*given));
  if (has_time) left_[plan.log_time] = absent_field;
  const Instant happened = std::chrono::floor<Duration>(batch.event_time(record.index));
  entry_.rank = {has_time ? given->count() : happened.time_since_epoch().count(),
                 record.batch.time(record.index).time_since_epoch().count(), serial};
  keep_the_rest(record);
  return entry_;
}

/// Returns whether the column then holds all that the field says.
bool EntryReader::fill(Column column, Field field) {
  entry_.texts[column] = field.text;
  if (column != level) return true;
  const auto number = integer_in(field);
  entry_.texts[level] = number ? Text(level_ = std::to_string(*number)) : level_named(field.text);
  return number.has_value();
}

void EntryReader::keep_the_rest(const Record& record) {
  fields_ = '{';
  field_text_.clear();
  for (size_t place = 0; place < record.columns->size(); ++place) {
    const Field field = left_[place];
    if (field.type == FieldType::absent) continue;
    append_json_key(fields_, (*record.columns)[place]);
    append_json(fields_, field);
    if (field.type == FieldType::nested) {
      append_scalars(field_text_, field.text);
    } else if (!field.is_null()) {
      field_text_.append(field.text) += value_end;
    }
  }
  if (fields_.size() == 1) return;
  entry_.texts[fields] = fields_ += '}';
  entry_.texts[field_text] = field_text_;
}

}  // namespace setsuna::archive
