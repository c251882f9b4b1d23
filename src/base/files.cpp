#include "setsuna/base/files.hpp"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "setsuna/base/error.hpp"

namespace setsuna {

std::vector<std::string> find_files(const std::string& pattern) {
  glob_t found{};
  const absl::Cleanup free = [&] { globfree(&found); };
  const std::string spelled = absl::StrReplaceAll(
      pattern, {{"/**/", "/{,*/,*/*/,*/*/*/,*/*/*/*/{,*/,*/*/,*/*/*/,*/*/*/*/}}"}});
  if (glob(spelled.c_str(), GLOB_BRACE, nullptr, &found) != 0) return {};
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

std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths;
  std::error_code problem;
  for (std::filesystem::directory_iterator entry(folder, problem), end; entry != end;
       entry.increment(problem))
    paths.push_back(entry->path());
  std::ranges::sort(paths);
  return paths;
}

std::string read_at(const Descriptor& file, off_t offset, size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(
      static_cast<size_t>(std::max<ssize_t>(0, pread(file.number(), bytes.data(), size, offset))));
  return bytes;
}

Descriptor open_to_read(const std::string& path) {
  return {open(path.c_str(), O_RDONLY | O_CLOEXEC), "cannot read " + path};
}

std::string read_all(const Descriptor& file, const std::string& path) {
  const off_t size = lseek(file.number(), 0, SEEK_END);
  std::string bytes = read_at(file, 0, static_cast<size_t>(std::max<off_t>(0, size)));
  if (std::ssize(bytes) != size) throw system_failure("cannot read " + path, errno);
  return bytes;
}

void write_private_file(const std::filesystem::path& path, std::string_view bytes, bool syncs) {
  const std::string attempt = "cannot write " + path.native();
  const Descriptor file(
      open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR), attempt);
  if (const int code = write_all(file.number(), bytes); code != 0)
    throw system_failure(attempt, code);
  if (!syncs) return;
  if (fdatasync(file.number()) != 0) throw system_failure(attempt, errno);
  sync_folder(path.parent_path());
}

void sync_folder(const std::filesystem::path& folder) {
  if (fsync(open_to_read(folder).number()) != 0)
    throw system_failure("cannot write " + folder.native(), errno);
}

}  // namespace setsuna
