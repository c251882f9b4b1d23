#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <list>
#include <map>
#include <set>

#include "followed_file.hpp"
#include "kinds.hpp"
#include "read_stream.hpp"
#include "setsuna/base/files.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

using namespace std::chrono_literals;

/// A file that has lost its name is read until it has been quiet this long, as its writer may not
/// have noticed.
constexpr Duration rotate_wait = 1min;
/// inotify only wakes us sooner: it misses new folders, and changes made by other machines.
constexpr Duration look_interval = 1s;

class TailInput final : public Input {
 public:
  TailInput(const InputSettings& settings, std::shared_ptr<Intake> intake)
      : settings_(settings),
        records_(whole_lines_by_default(settings.records)),
        intake_(std::move(intake)) {
    if (settings.paths.empty()) throw Error("it needs the key path");
    outline_format(records_);
  }

  void open() override {
    changes_ = {inotify_init1(IN_NONBLOCK | IN_CLOEXEC), settings_.place + ": cannot watch files"};
    look_for_files(!settings_.from_head);
    has_looked_ = true;
  }

  [[nodiscard]] std::string name() const override { return "tail " + join(settings_.paths, " "); }
  [[nodiscard]] std::optional<std::string> greeting() const override {
    return fmt::format("following {}: {} so far", join(settings_.paths, " "),
                       count_of(std::ssize(files_), "file"));
  }

  void run(const StopFlag& stop) override {
    std::vector<char> buffer(read_size);
    for (bool busy = true; !stop.is_raised();) {
      if (wait(busy, stop) || steady_time() >= next_look_) look_for_files(false);
      busy = read_each(buffer);
    }
    for (Known& known : files_) known.file.end(Format::Ending::interrupted);
  }

 private:
  using Id = std::pair<dev_t, ino_t>;

  struct Known {
    Known(Id identity, Descriptor opened, const std::string& path, TailInput& input)
        : id(std::move(identity)), file(std::move(opened), path, input.records_, *input.intake_) {}

    Id id;
    FollowedFile file;
    /// When a pattern last found it.
    Duration last_found = steady_time();
  };

  /// Returns whether a name has changed.
  bool wait(bool busy, const StopFlag& stop) {
    auto timeout = static_cast<int>(busy ? 0 : std::max(0ms, next_look_ - steady_time()).count());
    for (const Known& known : files_) {
      if (const int own = known.file.timeout(); own >= 0) timeout = std::min(timeout, own);
    }
    std::array<pollfd, 2> watched{{{stop.descriptor(), POLLIN}, {changes_.number(), POLLIN}}};
    poll(watched.data(), watched.size(), timeout);

    bool renamed = false;
    alignas(inotify_event) std::array<char, 16 * 1024UL> events{};
    const ssize_t size = read(changes_.number(), events.data(), events.size());
    for (ssize_t at = 0; at < size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(events.data() + at);
      renamed = renamed || (event->mask & IN_MODIFY) == 0;
      at += static_cast<ssize_t>(sizeof(inotify_event) + event->len);
    }
    return renamed;
  }

  /// In the order found, and a file waits for an earlier one of its name. Returns whether any had
  /// bytes.
  bool read_each(std::span<char> buffer) {
    std::set<std::string_view> busy;
    for (Known& known : files_) {
      if (!busy.contains(known.file.path()) && known.file.read(buffer))
        busy.insert(known.file.path());
    }
    return !busy.empty();
  }

  void look_for_files(bool from_end) {
    const Duration now = steady_time();
    next_look_ = now + look_interval;
    std::map<Id, Known*> by_id;
    for (Known& known : files_) by_id.emplace(known.id, &known);
    for (const std::string& pattern : settings_.paths) {
      for (const std::string& folder : find_files(std::filesystem::absolute(pattern).parent_path()))
        inotify_add_watch(changes_.number(), folder.c_str(), IN_MODIFY | IN_CREATE | IN_MOVE);
      for (const std::string& path : find_files(pattern)) {
        struct stat status {};
        if (is_excluded(path) || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
          continue;
        Known*& known = by_id[{status.st_dev, status.st_ino}];
        if (known == nullptr) known = follow(path, {status.st_dev, status.st_ino}, from_end);
        if (known != nullptr) known->last_found = now;
      }
    }
    files_.remove_if([&](Known& known) {
      const bool is_over = now - std::max(known.last_found, known.file.last_read()) > rotate_wait;
      if (is_over) known.file.end(Format::Ending::complete);
      return is_over;
    });
  }

  [[nodiscard]] bool is_excluded(const std::string& path) const {
    return path.ends_with(".gz") ||
           std::ranges::any_of(settings_.excluded_paths, [&](const std::string& pattern) {
             return fnmatch(pattern.c_str(), path.c_str(), 0) == 0;
           });
  }

  /// Null if that has to wait for the next look.
  Known* follow(const std::string& path, Id id, bool from_end) {
    try {
      Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC), "cannot read " + path);
      struct stat status {};
      if (fstat(file.number(), &status) != 0 || Id(status.st_dev, status.st_ino) != id)
        return nullptr;
      const std::string start = read_at(file, 0, head_bytes);
      bool is_copy = false;
      // copytruncate names its copy after the file: app.log.1, or app.log-20270102.
      for (const Known& other : files_) {
        if (!has_looked_ || path == other.file.path() || !path.starts_with(other.file.path()))
          continue;
        if (start.empty()) return nullptr;
        is_copy = is_copy || other.file.is_copied_by(start);
      }
      Known& known = files_.emplace_back(id, std::move(file), path, *this);
      if (from_end) known.file.skip_to_end();
      if (is_copy) known.file.ignore();
      unreadable_.erase(path);
      return &known;
    } catch (const Error& error) {
      if (unreadable_.insert(path).second) intake_->complain(error.what());
      return nullptr;
    }
  }

  InputSettings settings_;
  FormatSettings records_;
  std::shared_ptr<Intake> intake_;
  Descriptor changes_;
  std::list<Known> files_;
  /// Those that have been reported.
  std::set<std::string> unreadable_;
  bool has_looked_ = false;
  Duration next_look_{};
};

}  // namespace

std::unique_ptr<Input> make_tail_input(const InputSettings& settings,
                                       const std::shared_ptr<Intake>& intake) {
  return std::make_unique<TailInput>(settings, intake);
}

}  // namespace setsuna
