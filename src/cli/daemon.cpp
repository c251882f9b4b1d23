#include "daemon.hpp"

#include <malloc.h>
#include <unistd.h>

#include <filesystem>

#include "setsuna/base/names.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/config/config.hpp"
#include "setsuna/console/console.hpp"
#include "setsuna/engine/run.hpp"
#include "standard_output.hpp"

namespace setsuna {
namespace {

namespace fs = std::filesystem;

Pipeline read_and_warn(const std::string& path, const Request& request, Mistakes& mistakes) {
  Pipeline pipeline = read_config(path, request.overrides, mistakes);
  // With blocks missing for their mistakes, others would only seem out of reach.
  if (mistakes.size() == 0) {
    for (const std::string& message : find_unreachable(pipeline)) report("warning: " + message);
  }
  return pipeline;
}

/// Otherwise the pages of each chunk go back to the system, and are faulted in again for the next.
void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
}

}  // namespace

bool run_daemon(const Request& request) {
  hold_back_reloads();
  keep_freed_memory();
  Mistakes mistakes;
  const Pipeline pipeline = read_and_warn(request.file, request, mistakes);
  Printer printer(pipeline.process.debug, write_standard_output);
  Engine engine(pipeline, printer, std::move(mistakes));
  engine.join(wall_time());
  if (const auto& log = pipeline.process.error_log)
    at_place("errorlog", [&] { report_to_file(*log); });

  // Commands run there, so that paths among their arguments are relative to the file too.
  const fs::path file = fs::absolute(request.file);
  if (chdir(file.parent_path().c_str()) != 0)
    throw system_failure("cannot enter the file's folder", errno);
  return run(pipeline, engine, make_console(pipeline.process).get(),
             [&](Mistakes& found) { return read_and_warn(file, request, found); });
}

std::string check_config(const Request& request) {
  Mistakes mistakes;
  const Pipeline pipeline = read_and_warn(request.file, request, mistakes);
  Printer printer(Debug::off, write_standard_output);
  const Engine engine(pipeline, printer, std::move(mistakes));

  if (const auto& log = pipeline.process.error_log;
      log && !fs::is_directory(fs::absolute(*log).parent_path()))
    throw Error("errorlog: the folder of {} does not exist", *log);

  std::vector<std::string> streams;
  int64_t rules = 0;
  for_each_block(pipeline, [&](const Block& block) {
    if (block.kind == Block::Kind::stream) streams.push_back(block.stream.name);
    rules += std::ssize(block.stream.rules);
  });
  for (const std::string& name : engine.foreign_streams()) {
    report(
        fmt::format("warning: a query reads stream {}, which the file does not have; {}another "
                    "process must write it",
                    name, did_you_mean(name, streams)));
  }
  if (request.explains) return engine.explain() + "\n";
  return fmt::format("{} is good: {}, {}, {}\n", request.file,
                     count_of(std::ssize(pipeline.sources), "source"),
                     count_of(std::ssize(streams), "stream"), count_of(rules, "rule"));
}

}  // namespace setsuna
