#include <unistd.h>

#include "arguments.hpp"
#include "help.hpp"
#include "setsuna/base/descriptor.hpp"
#include "setsuna/engine/run.hpp"

namespace setsuna {
namespace {

enum ExitStatus { success, failure, bad_usage };

ExitStatus show(std::string_view text) {
  return write_all(STDOUT_FILENO, text) == 0 ? success : failure;
}

/// Throws Error for what is refused before any input is read.
ExitStatus perform(const std::vector<std::string_view>& arguments) {
  if (arguments.empty() && isatty(STDIN_FILENO) != 0) return show(short_help());
  const Request request = parse_arguments(arguments);
  if (request.task == Request::Task::help) return show(full_help());
  if (request.task == Request::Task::version) return show("setsuna " SETSUNA_VERSION "\n");

  Printer printer(request.debug, write_standard_output);
  Engine engine(request, printer);
  if (request.task == Request::Task::explain) return show(engine.explain() + "\n");
  if (request.error_log) at_place("-errorlog", [&] { report_to_file(*request.error_log); });
  return run(request, engine) ? success : failure;
}

}  // namespace
}  // namespace setsuna

int main(int argc, char** argv) {
  try {
    setsuna::reserve_standard_descriptors();
    return setsuna::perform({argv + 1, argv + argc});
  } catch (const setsuna::Error& error) {
    setsuna::report(error.what());
    return setsuna::bad_usage;
  } catch (const std::exception& error) {
    setsuna::report(error.what());
    return setsuna::failure;
  }
}
