#include "setsuna/base/files.hpp"

#include <absl/cleanup/cleanup.h>
#include <glob.h>
#include <zlib.h>

#include <array>
#include <cerrno>

#include "setsuna/base/error.hpp"

namespace setsuna {

std::vector<std::string> find_files(const std::string& pattern) {
  glob_t found{};
  const absl::Cleanup free = [&] { globfree(&found); };
  if (glob(pattern.c_str(), GLOB_BRACE, nullptr, &found) != 0) return {};
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

std::string read_file(const std::string& path) {
  gzFile file = gzopen(path.c_str(), "rbe");
  if (file == nullptr) throw system_failure("cannot read " + path, errno);
  const absl::Cleanup close = [&] { gzclose(file); };
  std::string text;
  std::array<char, 64 * 1024UL> piece{};
  for (int size = 0; (size = gzread(file, piece.data(), piece.size())) > 0;)
    text.append(piece.data(), static_cast<size_t>(size));
  int code = Z_OK;
  const char* const message = gzerror(file, &code);
  if (code != Z_OK) throw Error("cannot read {}", message);
  return text;
}

}  // namespace setsuna
