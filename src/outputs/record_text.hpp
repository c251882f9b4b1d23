#pragma once

#include <absl/time/time.h>

#include "destination.hpp"
#include "setsuna/record/batch_editor.hpp"
#include "setsuna/record/json.hpp"

namespace setsuna {

struct TextSettings {
  /// The last is time, tag and JSON, with tabs between.
  enum class Form { json, csv, fluentd };

  Form form = Form::json;
  Columns columns;
  absl::TimeZone zone = absl::LocalTimeZone();
  std::optional<bool> gzip;
};

/// Writes records as lines.
class RecordText {
 public:
  /// Throws Error.
  explicit RecordText(TextSettings settings);

  /// Empty, or a line.
  [[nodiscard]] const std::string& header() const { return header_; }
  void append(std::string& out, const Batch& batch, const Record& record);
  /// With the header.
  std::string of(const Parcel& parcel);

 private:
  void append_cells(std::string& out, const Record& record);

  TextSettings settings_;
  std::string header_;
  JsonRecordWriter json_;
  ByColumns<std::vector<size_t>> places_;
  std::chrono::sys_seconds time_ = std::chrono::sys_seconds::min();
  std::string time_text_;
};

}  // namespace setsuna
