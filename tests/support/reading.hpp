#pragma once

#include "setsuna/formats/format.hpp"
#include "setsuna/record/json.hpp"
#include "support/support.hpp"

namespace setsuna {

/// A format, and its records as JSON with `'` for `"`.
class Reading final : BatchSink {
 public:
  explicit Reading(const FormatSettings& settings) : format_(make_format(settings, counters)) {}

  Reading& send(std::string_view bytes) {
    format_->read(bytes, start_time, *this);
    return *this;
  }
  Reading& wait(Duration silence) {
    format_->waited(silence, start_time, *this);
    return *this;
  }
  Reading& end() {
    format_->end(Format::Ending::complete, start_time, *this);
    return *this;
  }

  [[nodiscard]] size_t held_bytes() const { return format_->held_bytes(); }

  InputCounters counters;
  Texts records;
  std::vector<Instant> times;

 private:
  bool accept(Batch batch) override {
    for (uint32_t i = 0; i < batch.view().size(); ++i) {
      JsonRecordWriter().append(records.emplace_back(), {batch.columns, batch.view(), i});
      std::ranges::replace(records.back(), '"', '\'');
      times.push_back(batch.view().time(i));
    }
    return true;
  }

  std::unique_ptr<Format> format_;
};

/// The records, then how many were bad or the first line of the error, if either applies.
inline Texts read_in_pieces(const FormatSettings& settings, std::string_view bytes, size_t piece) {
  Reading reading(settings);
  const std::string error = error_of([&] {
    for (size_t at = 0; at < bytes.size(); at += piece) reading.send(bytes.substr(at, piece));
    reading.end();
  });
  if (error != "no error") {
    reading.records.push_back(split(error, "\n")[0]);
  } else if (reading.counters.rejected.get() > 0) {
    reading.records.push_back(fmt::format("{} bad", reading.counters.rejected.get()));
  }
  return reading.records;
}

/// The same, which must not depend on how the bytes are cut.
inline Texts read_all(const FormatSettings& settings, std::string_view bytes) {
  Texts whole = read_in_pieces(settings, bytes, bytes.size() + 1);
  for (const size_t piece : {1, 7, 150})
    EXPECT_EQ(read_in_pieces(settings, bytes, piece), whole) << piece;
  return whole;
}

}  // namespace setsuna
