#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "setsuna/base/error.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/batch_builder.hpp"
#include "setsuna/record/segment_log.hpp"

namespace setsuna {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Texts = std::vector<std::string>;

/// 2027-01-02 09:13:20.696
constexpr Instant start_time = std::chrono::sys_days(2027y / 1 / 2) + 9h + 13min + 20s + 696ms;

/// Fields with spaces between, and how long after the start they came. `#7` is a number, and `~` is
/// absent.
struct Arrival {
  Duration time;
  std::string fields;
};

inline Field to_field(std::string_view text) {
  if (text == "~") return absent_field;
  return text.starts_with('#') ? Field{text.substr(1), FieldType::number} : Field{text};
}

inline Batch make_batch(const Columns& columns, const std::vector<Arrival>& records) {
  BatchBuilder builder;
  for (const Arrival& record : records) {
    for (const std::string& field : split(record.fields, " ")) builder.add(to_field(field));
    builder.end_record(start_time + record.time);
  }
  return builder.finish(std::make_shared<Columns>(columns));
}

/// In a segment of its own.
inline PlacedBatch place(const Batch& batch) {
  const auto supply = [](size_t size, int) { return std::make_shared<Segment>(size); };
  return SegmentWriter(1s, supply).append(batch);
}

/// The message of the Error that `work` throws.
template <typename Work>
std::string error_of(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

/// Seeded choices.
class Dice {
 public:
  explicit Dice(int seed) : engine_(static_cast<unsigned>(seed)) {}

  /// From 0 to `bound` - 1.
  int below(size_t bound) { return static_cast<int>(engine_() % bound); }
  bool one_in(size_t bound) { return below(bound) == 0; }
  std::string pick(const Texts& choices) {
    return choices[static_cast<size_t>(below(choices.size()))];
  }

 private:
  std::mt19937 engine_;
};

}  // namespace setsuna
