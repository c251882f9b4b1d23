#pragma once

#include <nlohmann/json.hpp>

#include <cstdlib>

#include "setsuna/formats/msgpack_writer.hpp"
#include "setsuna/inputs/inputs.hpp"
#include "setsuna/record/json.hpp"

namespace setsuna {

/// Each target has one. An Error is a proper answer to any bytes; all else is a find.
void fuzz(std::string_view bytes);

constexpr Instant start_time = std::chrono::sys_days(std::chrono::year(2027) / 1 / 2);

inline void require(bool holds, std::string_view what) {
  if (holds) return;
  fmt::print("{}\n", what);
  std::fflush(stdout);
  std::abort();
}

/// Takes the first byte, as a number below `count`.
inline size_t take_choice(std::string_view& bytes, size_t count) {
  if (bytes.empty()) return 0;
  const auto first = static_cast<uint8_t>(bytes.front());
  bytes.remove_prefix(1);
  return first % count;
}

/// Writes records as the outputs do, and keeps their JSON.
class CheckingSink final : public BatchSink, public InputSink {
 public:
  bool accept(Batch batch) override {
    require(batch.view().is_sound(batch.bytes.size()), "the batch is not sound");
    for (uint32_t index = 0; index < batch.view().size(); ++index) {
      const Record record{batch.columns, batch.view(), index};
      std::string& json = records.emplace_back();
      JsonRecordWriter().append(json, record);
      require(is_json(json), json);
      std::string packed;
      msgpack::EntryWriter().append(packed, {}, record);
    }
    return true;
  }

  [[nodiscard]] bool is_durable() const override { return false; }
  bool deliver(Delivery delivery) override {
    for (Batch& batch : delivery.batches) accept(std::move(batch));
    return true;
  }

  std::vector<std::string> records;

 private:
  /// A number may be too large for a double.
  static bool is_json(const std::string& text) {
    try {
      return nlohmann::json::parse(text).is_object();
    } catch (const nlohmann::json::out_of_range&) {
      return true;
    } catch (const nlohmann::json::parse_error&) {
      return false;
    }
  }
};

}  // namespace setsuna

// NOLINTNEXTLINE(misc-definitions-in-headers, readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    setsuna::fuzz({data, size});
  } catch (const setsuna::Error&) {
    // A refusal.
  }
  return 0;
}
