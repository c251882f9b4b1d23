#include "record_text.hpp"

#include "setsuna/base/letters.hpp"
#include "setsuna/record/csv.hpp"
#include "setsuna/record/nested.hpp"

namespace setsuna {

RecordText::RecordText(TextSettings settings) : settings_(std::move(settings)) {
  if ((settings_.form == TextSettings::Form::csv) == settings_.columns.empty())
    throw Error("format csv needs the key column, and no other format takes it");
  for (const std::string& name : settings_.columns) {
    append_csv(header_, name);
    header_ += &name == &settings_.columns.back() ? '\n' : ',';
  }
}

void RecordText::append(std::string& out, const Batch& batch, const Record& record) {
  if (settings_.form == TextSettings::Form::fluentd) {
    const auto time = std::chrono::floor<std::chrono::seconds>(batch.event_time(record.index));
    if (std::exchange(time_, time) != time)
      time_text_ =
          absl::FormatTime("%Y-%m-%dT%H:%M:%S%Ez\t", absl::FromChrono(time), settings_.zone);
    out += time_text_;
    std::ranges::replace_copy_if(
        batch.tag, std::back_inserter(out), [](unsigned char c) { return c < ' '; }, '_');
    out += '\t';
  }
  settings_.form == TextSettings::Form::csv ? append_cells(out, record) : json_.append(out, record);
  out += '\n';
}

void RecordText::append_cells(std::string& out, const Record& record) {
  const std::vector<size_t>& places = places_.get(record.columns, [&](const Columns& columns) {
    std::vector<size_t> found;
    for (const std::string& name : settings_.columns) found.push_back(place_of(columns, name));
    return found;
  });
  std::string scratch;
  for (size_t i = 0; i < places.size(); ++i) {
    const Field field = field_or_nested(record, places[i], settings_.columns[i], scratch);
    if (!field.is_null()) append_cell(out, field.text);
    out += ',';
  }
  out.pop_back();
}

std::string RecordText::of(const Parcel& parcel) {
  std::string text = header_;
  parcel.for_each([&](const Batch& batch, const Record& record) { append(text, batch, record); });
  return text;
}

}  // namespace setsuna
