// A configuration file.

#include "setsuna/config/config.hpp"

#include <sys/mman.h>

#include "fuzz.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {

void fuzz(std::string_view bytes) {
  // It would go on to read any file of the machine.
  if (lower_ascii(bytes).find("include") != std::string::npos) return;
  const Descriptor file(memfd_create("setsuna.conf", 0), "cannot make a file");
  write_all(file.number(), bytes);
  Mistakes mistakes;
  find_unreachable(read_config(fmt::format("/proc/self/fd/{}", file.number()), {}, mistakes));
}

}  // namespace setsuna
