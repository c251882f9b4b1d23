#include "private_folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

#include "setsuna/base/error.hpp"

namespace setsuna::share {
namespace {

constexpr int most_tries = 1000;

bool is_private(const struct stat& status) {
  return S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

/// Gives nothing for what is absent or not ours. Running out of descriptors must not pass for that.
std::optional<Descriptor> open_at(int parent, const std::string& path, int flags) {
  const int opened = openat(parent, path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (opened < 0 && errno != EMFILE && errno != ENFILE && errno != ENOMEM) return std::nullopt;
  return Descriptor(opened, "cannot open a file of the shared database");
}

}  // namespace

std::vector<std::string> list_folder(int parent, const char* path) {
  std::vector<std::string> names;
  std::optional<Descriptor> opened = open_at(parent, path, O_RDONLY | O_DIRECTORY);
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opened ? fdopendir(opened->release()) : nullptr,
                                                   closedir);
  while (const dirent* entry = folder ? readdir(folder.get()) : nullptr) {
    if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
  }
  return names;
}

std::optional<PrivateFolder> PrivateFolder::open(const std::string& path) {
  std::optional<Descriptor> folder = open_at(AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  struct stat status {};
  if (!folder || fstat(folder->number(), &status) != 0 || !is_private(status)) return std::nullopt;
  return PrivateFolder(path, std::move(*folder));
}

std::optional<PrivateFolder> PrivateFolder::find(const std::string& path, Missing missing) {
  int taken = 0;
  for (int tries = 0; tries < most_tries; ++tries) {
    const std::string candidate = taken == 0 ? path : fmt::format("{}.{}", path, taken);
    if (auto folder = open(candidate)) return folder;
    struct stat status {};
    if (lstat(candidate.c_str(), &status) == 0) {
      taken += is_private(status) ? 0 : 1;
    } else if (missing == Missing::give_up) {
      return std::nullopt;
    } else if (mkdir(candidate.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
      throw system_failure("cannot create " + candidate, errno);
    }
  }
  throw Error("cannot open {}: other users have taken that name and those after it", path);
}

std::vector<std::string> PrivateFolder::list() const { return list_folder(descriptor(), "."); }

std::optional<Descriptor> PrivateFolder::open_file(const std::string& name, int flags) const {
  return open_at(descriptor(), name, flags | O_RDWR | O_NOFOLLOW);
}

void PrivateFolder::remove_file(const std::string& name) const {
  unlinkat(descriptor(), name.c_str(), 0);
}

void PrivateFolder::remove() const {
  for (const std::string& name : list()) remove_file(name);
  rmdir(path_.c_str());
}

}  // namespace setsuna::share
