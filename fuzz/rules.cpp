// Triggers, queries, easy queries and rollups, each run on a few records.

#include "fuzz.hpp"
#include "setsuna/engine/engine.hpp"
#include "setsuna/engine/one_liner.hpp"
#include "setsuna/formats/objects.hpp"

namespace setsuna {
namespace {

using namespace std::chrono_literals;
using Language = Condition::Query::Language;

constexpr std::array<std::string_view, 4> bodies{
    R"({"k": "a", "v": 1, "w": "x=1.5%"} {"k": "b", "v": "007", "w": {"x": [1, 2]}})",
    R"({"k": 1, "v": -9223372036854775808} {"k": "1", "v": 1e308, "w": "2027-01-02 03:04:05"})",
    R"({"k": null, "v": 9223372036854775807, "w": true} {"k": "a", "v": -0.25, "w": ""})",
    R"({"k": "a", "v": "n/a", "w": "日本"})"};

OneLiner one_liner(std::string_view bytes) {
  OneLiner line{.input = {.records = {.name = "json"}},
                .window = 5s,
                .query_timeout = 50ms,
                .process = {.standalone = true}};
  const size_t kind = take_choice(bytes, 6);
  // An argument cannot hold one.
  const std::string text(bytes.substr(0, bytes.find('\0')));
  switch (kind) {
    case 0: line.condition.triggers = {text}; break;
    case 1: line.condition.queries = {{Language::easy, text}}; break;
    case 2: line.rollups = {{text, "--rollup"}}; break;
    case 3: line.actions.query = text; break;
    case 4: line.alert.every = 2s; [[fallthrough]];
    default: line.condition.queries = {{Language::sql, text}};
  }
  return line;
}

}  // namespace

void fuzz(std::string_view bytes) {
  Printer printer(Debug::off, [](std::string_view /*lines*/) {});
  Engine engine(one_liner(bytes).describe(), printer);
  Instant now = start_time;
  engine.join(now);
  engine.start(now);
  for (const std::string_view body : bodies) {
    engine.idle(now += 2s);
    Collector records(max_columns);
    records.set_time(now);
    std::string text(body);
    read_json_objects(text, 0, records);
    for (Batch& batch : records.take()) engine.accept(std::move(batch));
  }
  engine.end_input();
  engine.finish(now);
}

}  // namespace setsuna
