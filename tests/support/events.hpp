#pragma once

#include "setsuna/engine/engine.hpp"
#include "setsuna/engine/one_liner.hpp"
#include "support/support.hpp"

namespace setsuna {

/// Runs a pipeline over records with the columns K and V, in batches of `batch_size`, and gives
/// what it prints.
inline Texts printed(OneLiner pipeline, const std::vector<Arrival>& records,
                     size_t batch_size = 1) {
  std::string output;
  Printer printer(pipeline.process.debug, [&](std::string_view lines) { output += lines; });
  pipeline.process.standalone = true;
  Engine engine(pipeline.describe(), printer);
  engine.join(start_time);
  engine.start(start_time);
  for (size_t i = 0; i < records.size(); i += batch_size) {
    engine.idle(start_time + records[i].time);
    engine.accept(make_batch(
        {"K", "V"},
        {records.data() + i, records.data() + std::min(i + batch_size, records.size())}));
  }
  engine.end_input();
  EXPECT_TRUE(engine.finish(start_time));
  return split(output, "\n");
}

/// The numbers, from 0 and with spaces between, of the records that match.
inline std::string matches(const Condition& condition, const std::vector<Arrival>& records,
                           std::optional<Duration> window = {}) {
  const OneLiner pipeline{
      .window = window, .condition = condition, .actions = {.query = "select :PKEYIDX n"}};
  Texts numbers;
  for (const std::string& line : printed(pipeline, records))
    numbers.push_back(split(line, "\"")[3]);
  return join(numbers, " ");
}

/// Records a second apart that have these values of V.
inline std::vector<Arrival> values(const std::string& texts) {
  std::vector<Arrival> records;
  for (const std::string& text : split(texts, " "))
    records.push_back({std::ssize(records) * 1s, "k " + text});
  return records;
}

}  // namespace setsuna
