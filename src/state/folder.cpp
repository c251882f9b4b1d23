#include "setsuna/state/folder.hpp"

#include <fcntl.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "setsuna/base/error.hpp"
#include "setsuna/base/hash.hpp"

namespace setsuna::state {
namespace {

namespace fs = std::filesystem;

fs::path user_state_folder() {
  if (const char* own = std::getenv("XDG_STATE_HOME"); own != nullptr && *own == '/') return own;
  const char* home = std::getenv("HOME");
  if (home == nullptr || *home != '/') {
    const passwd* const user = getpwuid(geteuid());
    if (user == nullptr) throw Error("this user has no home, so the key state_dir is needed");
    home = user->pw_dir;
  }
  return fs::path(home) / ".local/state";
}

}  // namespace

std::string default_folder(const std::string& configuration_file) {
  // The file itself may be a link that each update points elsewhere.
  const fs::path file = fs::absolute(configuration_file);
  const fs::path whole = fs::weakly_canonical(file.parent_path()) / file.filename();
  return user_state_folder() / "setsuna" /
         fmt::format("{}-{:016x}", file.stem().native(), stable_hash(whole.native()));
}

void make_private_folder(const fs::path& folder) {
  fs::path made;
  for (const fs::path& part : folder) {
    if (mkdir((made /= part).c_str(), S_IRWXU) != 0 && errno != EEXIST)
      throw system_failure("cannot make " + made.native(), errno);
  }
}

Descriptor lock_folder(const fs::path& folder) {
  make_private_folder(folder);
  Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC),
                  "cannot open " + folder.native());
  struct stat status {};
  fstat(lock.number(), &status);
  if (status.st_uid != geteuid() || (status.st_mode & S_IWOTH) != 0)
    throw Error(
        "{} belongs to another user, or anyone may write there\n  name a new folder inside it",
        folder.native());
  if (flock(lock.number(), LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno != EWOULDBLOCK) throw system_failure("cannot lock " + folder.native(), errno);
  throw Error("{} is in use by another setsuna\n  stop that one, or give each its own state_dir",
              folder.native());
}

}  // namespace setsuna::state
