#include "setsuna/share/membership.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "private_folder.hpp"
#include "setsuna/base/error.hpp"
#include "setsuna/base/report.hpp"

namespace setsuna::share {
namespace {

using Missing = PrivateFolder::Missing;

/// An empty file whose name gives the version of the layout of everything in the folder.
constexpr std::string_view format_prefix = "format-";
constexpr std::string_view format_marker = "format-2";

/// A file's time comes from a clock that ticks more coarsely than ours.
constexpr Duration file_clock_tick{20};
constexpr int most_tries = 1000;

std::string user_prefix() { return fmt::format("setsuna-{}-", geteuid()); }

/// Without the number that follows a name which another user has taken.
std::string database_name(const std::string& folder) { return folder.substr(0, folder.find('.')); }

std::optional<PrivateFolder> disk_folder(const Address& address, const std::string& name,
                                         Missing missing) {
  return PrivateFolder::find(address.disk + "/" + name, missing);
}

void remove_if_unused(const PrivateFolder& memory, const Address& address,
                      const std::string& name) {
  if (flock(memory.descriptor(), LOCK_EX | LOCK_NB) != 0) return;
  if (const auto disk = disk_folder(address, name, Missing::give_up)) disk->remove();
  memory.remove();
}

/// What is on disk may have lost its folder in memory, as at a reboot.
void remove_unused_databases(const Address& address) {
  for (const std::string& parent : {address.memory, address.disk}) {
    for (const std::string& entry : list_folder(AT_FDCWD, parent.c_str())) {
      if (!entry.starts_with(user_prefix()) ||
          !PrivateFolder::open(fmt::format("{}/{}", parent, entry)))
        continue;
      const std::string name = database_name(entry);
      const std::string path =
          fmt::format("{}/{}", address.memory, parent == address.memory ? entry : name);
      remove_if_unused(*PrivateFolder::find(path, Missing::create), address, name);
    }
  }
}

}  // namespace

Membership::Membership(Address address, Stay stay)
    : address_(std::move(address)),
      name_(fmt::format("{}{}-{}", user_prefix(), address_.master_port, address_.db_port)) {
  if (stay == Stay::lasting) remove_unused_databases(address_);
  join();
}

Membership::~Membership() {
  flock(memory_->descriptor(), LOCK_UN);
  try {
    if (!memory_->is_removed()) remove_if_unused(*memory_, address_, name_);
  } catch (const Error&) {
    // The user's next start removes it.
  }
}

void Membership::join() {
  for (int tries = 0; tries < most_tries; ++tries) {
    memory_ = std::make_unique<PrivateFolder>(
        *PrivateFolder::find(address_.memory + "/" + name_, Missing::create));
    if (flock(memory_->descriptor(), LOCK_SH | LOCK_NB) != 0) {
      // Another process is removing it, and may have been stopped half-way. Do not wait: help.
      if (tries >= most_tries / 2) memory_->remove();
      usleep(100);
      continue;
    }
    list();
    for (const std::string& file : files_) {
      if (!file.starts_with(format_prefix) || file == format_marker) continue;
      throw Error(
          "the shared database {} has {}, and this version of setsuna uses {}\n  stop the "
          "processes of the other version, or choose another -masterport",
          memory_->path(), file, format_marker);
    }
    // This fails if the folder was removed before we locked it.
    if (!memory_->open_file(std::string(format_marker), O_CREAT)) continue;
    return list();
  }
  throw system_failure("cannot write to " + memory_->path(), errno);
}

void Membership::refresh() {
  struct stat status {};
  fstat(memory_->descriptor(), &status);
  const auto change = std::chrono::seconds(status.st_mtim.tv_sec) +
                      std::chrono::nanoseconds(status.st_mtim.tv_nsec);
  if (change == listed_change_) return;
  const bool settled = wall_time().time_since_epoch() - change > file_clock_tick;
  list();
  if (!is_whole()) {
    report(fmt::format(
        "the shared database {} was emptied, and is being rebuilt from the running processes",
        memory_->path()));
    return join();
  }
  if (settled) listed_change_ = change;
}

void Membership::list() {
  files_ = memory_->list();
  if (const auto disk = disk_folder(address_, name_, Missing::give_up)) {
    for (std::string& file : disk->list()) files_.push_back(std::move(file));
  }
  listed_change_.reset();
  ++listings_;
}

bool Membership::is_whole() const { return std::ranges::count(files_, format_marker) > 0; }

// Other programs need shared memory too, so its last quarter is left to them.
bool Membership::has_room(size_t size) const {
  struct statvfs device {};
  if (fstatvfs(memory_->descriptor(), &device) != 0 || device.f_blocks == 0) return true;
  return device.f_bavail >= device.f_blocks / 4 + size / device.f_frsize;
}

Descriptor Membership::create(const std::string& name, size_t size, Place place,
                              const std::function<int(int)>& fill) {
  const std::string draft = name + ".draft";
  int code = ENOSPC;
  const auto create_in = [&](const PrivateFolder& folder) {
    remove(draft);
    std::optional<Descriptor> file = folder.open_file(draft, O_CREAT | O_EXCL);
    code = file ? fill(file->number()) : errno;
    if (code == 0) remove(name);
    if (code == 0 &&
        renameat(folder.descriptor(), draft.c_str(), folder.descriptor(), name.c_str()) != 0)
      code = errno;
    if (code != 0) folder.remove_file(draft);
    return code == 0 ? std::move(file) : std::nullopt;
  };

  if (place == Place::anywhere && has_room(size)) {
    if (auto file = create_in(*memory_)) return std::move(*file);
  }
  const PrivateFolder disk = *disk_folder(address_, name_, Missing::create);
  auto file = create_in(disk);
  if (!file)
    throw system_failure(fmt::format("no room in {} or {}", memory_->path(), disk.path()), code);
  // The others watch only the folder in memory.
  futimens(memory_->descriptor(), nullptr);
  return std::move(*file);
}

std::optional<Descriptor> Membership::open(const std::string& name) const {
  if (auto file = memory_->open_file(name)) return file;
  const auto disk = disk_folder(address_, name_, Missing::give_up);
  return disk ? disk->open_file(name) : std::nullopt;
}

void Membership::remove(const std::string& name) const {
  memory_->remove_file(name);
  if (const auto disk = disk_folder(address_, name_, Missing::give_up)) disk->remove_file(name);
}

}  // namespace setsuna::share
