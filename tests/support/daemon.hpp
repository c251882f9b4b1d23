#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "setsuna/config/config.hpp"
#include "setsuna/engine/engine.hpp"
#include "setsuna/formats/objects.hpp"
#include "support/support.hpp"

namespace setsuna {

/// Writes a file in a folder of this process's own, with a line end for each ` | `.
inline std::string write_file(const std::string& name, std::string text) {
  const std::filesystem::path path =
      fmt::format("{}setsuna-{}/{}", testing::TempDir(), getpid(), name);
  std::filesystem::create_directories(path.parent_path());
  for (size_t at = 0; (at = text.find(" | ", at)) != std::string::npos;) text.replace(at, 3, "\n");
  std::ofstream(path) << text << '\n';
  return path;
}

/// The engine of a configuration. JSON is written with `'` for `"`.
class Daemon {
 public:
  /// The first line of `blocks` is the file's second. `source` goes inside the one source.
  explicit Daemon(const std::string& blocks, const std::string& source = "") {
    Mistakes mistakes;
    const std::string text =
        "standalone | " + blocks + " | <source> | type stdin | " + source + " | </source>";
    const Pipeline pipeline = read_config(write_file("test.conf", text), {}, mistakes);
    warnings = find_unreachable(pipeline);
    engine_.emplace(pipeline, printer_, std::move(mistakes));
    engine_->join(start_time);
    engine_->start(start_time);
  }

  /// Gives what it prints, with spaces between the lines.
  std::string send(const std::string& tag, std::string json) {
    std::ranges::replace(json, '\'', '"');
    Collector records(max_columns);
    records.set_time(start_time);
    read_json_objects(json, 0, records);
    for (Batch& batch : records.take()) {
      batch.tag = tag;
      engine_->accept(std::move(batch));
    }
    return take_output();
  }

  std::string wait(Duration time) {
    engine_->idle(start_time + time);
    return take_output();
  }

  Texts warnings;

 private:
  std::string take_output() {
    std::ranges::replace(output_, '"', '\'');
    return join(split(std::exchange(output_, {}), "\n"), " ");
  }

  std::string output_;
  Printer printer_{Debug::off, [this](std::string_view lines) { output_ += lines; }};
  std::optional<Engine> engine_;
};

inline std::string print_all() { return " | <match> | type stdout | </match>"; }

/// A filter that shows that records have been here.
inline std::string mark(const std::string& name, const std::string& pattern = "") {
  return fmt::format(" | <filter {}> | type set | key {} | value x | </filter>", pattern, name);
}

}  // namespace setsuna
