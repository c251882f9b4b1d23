// Times a query over a window that holds an exact number of rows. A live run cannot do that, as
// its window is a length of time, so this drives the engine on a clock of its own.
//
// Usage: window_size ROWS (-query SQL | -easyquery CALL) < lines
// Ten lines arrive each millisecond. It prints the nanoseconds that each of the second half took.

#include <fmt/core.h>

#include <iostream>

#include "setsuna/engine/engine.hpp"
#include "setsuna/engine/one_liner.hpp"

namespace setsuna {
namespace {

constexpr int64_t lines_per_tick = 10;

std::vector<std::string> read_ticks() {
  std::vector<std::string> ticks;
  std::ios::sync_with_stdio(false);
  std::string line;
  for (int64_t count = 0; std::getline(std::cin, line); ++count) {
    if (count % lines_per_tick == 0) ticks.emplace_back();
    ticks.back() += line + '\n';
  }
  return ticks;
}

double nanoseconds_per_line(int64_t rows, Condition::Query query) {
  const std::vector<std::string> ticks = read_ticks();
  const OneLiner pipeline{.window = Duration(rows / lines_per_tick),
                          .condition = {.queries = {std::move(query)}},
                          .process = {.standalone = true}};
  Printer printer(Debug::off, [](std::string_view) {});
  Engine engine(pipeline.describe(), printer);
  InputCounters counters;
  const auto format = make_format({}, counters);

  const Instant start = wall_time();
  engine.start(start);
  const size_t half = ticks.size() / 2;
  const auto feed = [&](size_t begin, size_t end) {
    const auto started = std::chrono::steady_clock::now();
    for (size_t tick = begin; tick < end; ++tick)
      format->read(ticks[tick], start + Duration(tick), engine);
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - started);
  };
  feed(0, half);
  return feed(half, 2 * half).count() / static_cast<double>(half * lines_per_tick);
}

}  // namespace
}  // namespace setsuna

int main(int argc, char** argv) try {
  using Language = setsuna::Condition::Query::Language;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const Language language = arguments.at(1) == "-easyquery" ? Language::easy : Language::sql;
  fmt::print("{:.1f}\n", setsuna::nanoseconds_per_line(std::stoll(arguments.at(0)),
                                                       {language, arguments.at(2)}));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
