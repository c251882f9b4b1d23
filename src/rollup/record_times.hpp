#pragma once

#include <span>

#include "setsuna/formats/time_reader.hpp"
#include "setsuna/record/batch_editor.hpp"

namespace setsuna {

/// Finds records' times: in a field, or else as their sender or their arrival has them.
class RecordTimes {
 public:
  /// For a record whose field holds something else.
  static constexpr Instant unreadable = Instant::min();

  /// Throws Error.
  explicit RecordTimes(const ReplaySettings& settings)
      : column_(settings.column.value_or("time")), reader_(settings, false) {}

  [[nodiscard]] const std::string& column() const { return column_; }
  /// They last until the next call.
  std::span<const Instant> of(const Batch& batch);

 private:
  std::string column_;
  TimeReader reader_;
  ByColumns<size_t> places_;
  std::vector<Instant> times_;
  std::string scratch_;
};

}  // namespace setsuna
