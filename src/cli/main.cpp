#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "arguments.hpp"
#include "daemon.hpp"
#include "help.hpp"
#include "inspect.hpp"
#include "setsuna/base/descriptor.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/console/console.hpp"
#include "setsuna/engine/run.hpp"
#include "setsuna/sql/leash.hpp"
#include "standard_output.hpp"

namespace setsuna {
namespace {

using Task = Request::Task;

enum ExitStatus { success, failure, bad_usage };

ExitStatus show(std::string_view text) {
  write_standard_output(text);
  return success;
}

/// `setsuna sql` or `setsuna status`, once or again and again.
ExitStatus inspect(const Request& request) {
  const bool on_terminal = isatty(STDOUT_FILENO) != 0;
  const auto look = request.task == Task::sql ? query_result : status;
  const OutputForm form = request.output.value_or(
      on_terminal || request.task == Task::status ? OutputForm::table : OutputForm::json);
  while (true) {
    const std::string clear_screen = request.watch && on_terminal ? "\x1b[H\x1b[2J" : "";
    try {
      write_standard_output(clear_screen + look(request, form));
    } catch (const LookFailure& error) {
      write_standard_output(clear_screen);
      report(error.what());
      if (!request.watch) return failure;
    }
    if (!request.watch) return success;
    std::this_thread::sleep_for(*request.watch);
  }
}

/// Throws Error for what is refused before any input is read.
ExitStatus perform(const std::vector<std::string_view>& arguments) {
  if (arguments.empty() && isatty(STDIN_FILENO) != 0) return show(short_help());
  Request request = parse_arguments(arguments);
  if (request.task == Task::help) return show(full_help());
  if (request.task == Task::version) return show("setsuna " SETSUNA_VERSION "\n");
  if (request.task == Task::sql || request.task == Task::status) return inspect(request);
  if (request.task == Task::run && !request.explains)
    return run_daemon(request) ? success : failure;
  if (!request.file.empty()) return show(check_config(request));

  if (const char* token = std::getenv("SETSUNA_TOKEN");
      token != nullptr && *token != '\0' && !request.input.token) {
    request.input.token = token;
  }
  struct stat input {};
  request.reads_file = fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode);
  const Pipeline pipeline = request.describe();
  Printer printer(pipeline.process.debug, write_standard_output);
  Engine engine(pipeline, printer);
  if (request.explains) return show(engine.explain() + "\n");
  engine.join(wall_time());
  if (const auto& log = pipeline.process.error_log)
    at_place("-errorlog", [&] { report_to_file(*log); });
  return run(pipeline, engine, make_console(pipeline.process).get()) ? success : failure;
}

}  // namespace
}  // namespace setsuna

int main(int argc, char** argv) {
  try {
    setsuna::reserve_standard_descriptors();
    setsuna::allow_many_descriptors();
    setsuna::sql::initialize();
    // Each heap stays as large as it has been, and threads that come and go would fill 8 for a
    // core.
    mallopt(M_ARENA_MAX, 4);
    // A write that cannot be done is to fail, not to kill.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    // Otherwise libmongoc leaves a file in shared memory, and crashes if that is full.
    setenv("MONGOC_DISABLE_SHM", "1", 1);
    return setsuna::perform({argv + 1, argv + argc});
  } catch (const setsuna::OutputClosed&) {
    return setsuna::success;
  } catch (const setsuna::Error& error) {
    setsuna::report(error.what());
    return setsuna::bad_usage;
  } catch (const std::exception& error) {
    setsuna::report(error.what());
    return setsuna::failure;
  }
}
