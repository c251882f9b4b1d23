#include "row_writer.hpp"

#include <absl/cleanup/cleanup.h>

#include <cmath>

#include "group_keys.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/key.hpp"
#include "setsuna/record/nested.hpp"
#include "setsuna/record/zone.hpp"

namespace setsuna {
namespace {

/// Asks for the memory of the entries that will be read soon.
void prefetch(std::span<Bucket::Entry* const> next) {
  constexpr size_t ahead = 8;
  if (next.size() <= 2 * ahead) return;
  KeyMap<Group>::prefetch(*next[2 * ahead]);
  next[ahead]->kept.prefetch();
}

enum class Digits { all, for_people };

Field field_of(Value value, Digits digits, std::string& scratch) {
  if (value.is_text()) return {value.text()};
  if (value.is_null() || !std::isfinite(value.real())) return null_field;
  scratch = value.is_integer() || digits == Digits::for_people ? to_text(value)
                                                               : fmt::format("{}", value.real());
  return {scratch, FieldType::number};
}

Field find_field(const Batch& batch, const std::string& name, std::string& scratch) {
  const Record record{batch.columns, batch.view(), 0};
  const size_t place = place_of(*batch.columns, name);
  const Field field = place < batch.columns->size() ? record.field(place) : absent_field;
  return field.is_null() ? find_nested(record, name).unescaped(scratch) : field;
}

}  // namespace

RowWriter::RowWriter(const Definition& definition, absl::TimeZone zone)
    : definition_(definition),
      statement_(definition.statement),
      zone_(zone),
      group_columns_(std::make_shared<Columns>(statement_.group_columns())),
      formulas_(zone) {
  for (const auto& result : statement_.results) {
    const size_t place = place_of(*group_columns_, result.formula);
    origins_.push_back(place < group_columns_->size()
                           ? Origin{place}
                           : Origin{.formula = formulas_.add_value(result.formula)});
  }
  if (statement_.having) formulas_.add_condition(*statement_.having);
}

RowWriter::Heading RowWriter::heading_of(const Bucket& bucket, Instant now) const {
  const Span& span = definition_.spans[bucket.span];
  const Instant start = span.ends() ? bucket.period.start : Instant();
  const int64_t seconds = absl::ToUnixSeconds(to_absl(start));
  Heading heading{fmt::format("{}_{}", span.text(), seconds),
                  std::to_string(span.number_of(start, zone_)), std::nullopt, now};
  append_id_part(heading.id, Value(bucket.app));
  if (!span.ends()) return heading;
  heading.time = absl::FormatTime("%E4Y-%m-%dT%H:%M:%S%Ez", to_absl(start), zone_);
  heading.event_time = event_time(static_cast<double>(seconds)).value_or(now);
  return heading;
}

std::vector<Batch> RowWriter::write(const Bucket& bucket, std::vector<Bucket::Entry*> entries,
                                    Instant now) {
  sort_by_keys(entries);
  const Heading heading = heading_of(bucket, now);
  rows_.set_time(now);
  for (Entries rest = entries; !rest.empty();) {
    size_t count = 0;
    for (; count < rest.size() && !groups_.is_full(); ++count) {
      prefetch(rest.subspan(count));
      add_group(*rest[count], now);
    }
    write_rows(heading, rest.first(count));
    rest = rest.subspan(count);
  }
  return rows_.take();
}

std::vector<Batch> RowWriter::preview(const Bucket& bucket, std::vector<Bucket::Entry*> entries,
                                      Instant now) {
  is_previewing_ = true;
  const absl::Cleanup end = [this] { is_previewing_ = false; };
  return write(bucket, std::move(entries), now);
}

void RowWriter::add_group(const Bucket::Entry& entry, Instant now) {
  const Group& group = entry.kept;
  for (std::string_view key = entry.key; !key.empty();)
    groups_.add(field_of(take_value(key), Digits::all, scratch_));
  for (size_t i = 0; i < group.tallies.size(); ++i) {
    Field field = field_of(group.tallies[i]->result(scratch_), Digits::all, scratch_);
    if (statement_.totals[i].kind->gives_json) field.type = FieldType::nested;
    groups_.add(field);
  }
  for (const std::string& name : statement_.last_fields) {
    const Field field = find_field(group.last->record, name, scratch_);
    groups_.add(field.is_null() ? null_field : field);
  }
  groups_.add_number(static_cast<uint64_t>(group.records));
  groups_.end_record(now);
}

void RowWriter::write_rows(const Heading& heading, Entries entries) {
  const Batch groups = groups_.finish(group_columns_);
  formulas_.start(groups);
  for (uint32_t index = 0; index < entries.size(); ++index) {
    const Record group{group_columns_, groups.view(), index};
    std::string& id = rows_.scratch() = heading.id;
    for (std::string_view key = entries[index]->key; !key.empty();)
      append_id_part(id, take_value(key));
    try {
      if (!formulas_.passes(index)) {
        rows_.drop_record();
        continue;
      }
    } catch (const Error& error) {
      if (!is_previewing_)
        failures_.add(
            fmt::format("HAVING failed for {}, which is sent: {}", excerpt(id), error.what()));
    }
    rows_.add(own_columns[0], {id});
    rows_.add(own_columns[1], {heading.group, FieldType::number});
    rows_.add(own_columns[2], heading.time ? Field{*heading.time} : null_field);
    rows_.add(own_columns[3], group.field(group_columns_->size() - 1));
    if (statement_.has_star) add_star(entries[index]->kept.last->record);
    for (size_t i = 0; i < origins_.size(); ++i)
      rows_.add(statement_.results[i].name, result(origins_[i], group));
    rows_.end_object(heading.event_time);
  }
}

void RowWriter::add_star(const Batch& last) {
  const std::vector<size_t>& places = starred_.get(last.columns, [&](const Columns& columns) {
    Columns hidden = own_columns;
    hidden.insert(hidden.end(), statement_.excluded.begin(), statement_.excluded.end());
    for (const auto& result : statement_.results) hidden.push_back(result.name);
    std::vector<size_t> shown;
    for (size_t place = 0; place < columns.size(); ++place) {
      if (!has_name(hidden, columns[place])) shown.push_back(place);
    }
    return shown;
  });
  for (const size_t place : places) {
    if (const Field field = last.view().field(0, place); field.type != FieldType::absent)
      rows_.add((*last.columns)[place], field);
  }
}

Field RowWriter::result(const Origin& origin, const Record& group) {
  if (origin.column) {
    const Field field = group.field(*origin.column);
    const size_t total = *origin.column - statement_.keys.size();
    // Of the others, the result is a count or a value as it came.
    const bool is_computed = total < statement_.totals.size() &&
                             statement_.totals[total].kind->takes == AggregateKind::Takes::numbers;
    return is_computed && field.text.size() > 15
               ? field_of(field.value(), Digits::for_people, rows_.scratch())
               : field;
  }
  try {
    return field_of(formulas_.value(origin.formula, group.index), Digits::for_people,
                    rows_.scratch());
  } catch (const Error& error) {
    if (!is_previewing_)
      failures_.add(fmt::format("a result of a rollup failed, and is NULL: {}", error.what()));
    return null_field;
  }
}

}  // namespace setsuna
