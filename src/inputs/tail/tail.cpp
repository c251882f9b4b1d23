#include <unistd.h>

#include <list>
#include <map>
#include <set>

#include "copies.hpp"
#include "file_patterns.hpp"
#include "file_watcher.hpp"
#include "kinds.hpp"
#include "read_stream.hpp"
#include "rotated.hpp"
#include "setsuna/base/files.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;
using Found = FilePatterns::Found;

/// A file that has lost its name is read until it has been quiet this long, as its writer may not
/// have noticed.
constexpr Duration rotate_wait = 1min;
/// For what the watcher misses.
constexpr Duration look_interval = 1s;
/// News of a name brings a look forward, but looks get at most one part in so many of the time.
constexpr int parts_of_time = 20;

/// The files that had these positions and now have other names in their folders, oldest first.
std::vector<Found> find_renamed(const std::multimap<uint64_t, Position>& positions) {
  std::set<fs::path> folders;
  for (const auto& [inode, position] : positions) {
    std::error_code ignored;
    folders.insert(fs::weakly_canonical(position.path, ignored).parent_path());
  }
  std::multimap<time_t, Found> by_time;
  for (const fs::path& folder : folders) {
    for (const fs::path& path : list_folder(folder)) {
      struct stat status {};
      if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
      const auto saved = positions.find(status.st_ino);
      if (saved != positions.end() && saved->second.path != path)
        by_time.emplace(status.st_mtim.tv_sec,
                        Found{FileId::of(status), saved->second.pattern, path});
    }
  }
  std::vector<Found> found;
  for (auto& [time, each] : by_time) found.push_back(std::move(each));
  return found;
}

class TailInput final : public Input {
 public:
  TailInput(const InputSettings& settings, std::shared_ptr<Intake> intake)
      : place_(settings.place),
        from_head_(settings.from_head),
        patterns_(settings.paths, settings.excluded_paths),
        records_(whole_lines_by_default(settings.records)),
        intake_(std::move(intake)) {
    outline_format(records_);
  }

  void open() override {
    at_place(place_, [&] { watcher_.emplace(); });
  }

  void resume(const state::Notebook& notebook) override {
    const state::Notes notes = notebook.read();
    for (const auto& [key, note] : notes) {
      notebook.erase(key);
      if (!key.starts_with("file ")) continue;
      Position position = Position::from(note);
      saved_.emplace(position.id.inode, std::move(position));
    }
    for (const Found& found : find_renamed(saved_)) {
      if (std::ranges::count(patterns_.wanted(), found.pattern) > 0)
        follow(found, Start::saved_only);
    }
    // What a pattern has not found before has appeared since.
    const std::vector<Found> present = find_and_watch();
    for (const Found& found : present) {
      const bool is_first_look = !notes.contains("pattern " + found.pattern);
      follow(found, !is_first_look ? Start::saved_only : from_head_ ? Start::head : Start::end);
    }
    for (const std::string& pattern : patterns_.wanted()) notebook.put("pattern " + pattern, {""});
    for (const Known& known : files_) notebook.edit(known.file.note());
    first_count_ = std::ssize(present);
  }

  [[nodiscard]] std::string name() const override {
    return "tail " + join(patterns_.wanted(), " ");
  }

  [[nodiscard]] std::optional<std::string> greeting() const override {
    return fmt::format("following {}: {} so far", join(patterns_.wanted(), " "),
                       count_of(first_count_, "file"));
  }

  // A record that is not whole at the end lies after the saved position, and is read next time.
  void run(const StopFlag& stop) override {
    std::vector<char> buffer(read_size);
    while (!stop.is_raised()) {
      wait(stop);
      if (steady_time() >= next_look_) look_for_files();
      follow_copies();
      read_each(buffer);
    }
  }

 private:
  /// Where to read a file that has no saved position.
  enum class Start { head, end, after_what_was_copied, saved_only };

  struct Known {
    Known(Descriptor opened, Position position, TailInput& input)
        : file(std::move(opened), std::move(position), input.records_, *input.intake_),
          watch(input.watcher_->watch(file.descriptor())) {}

    FollowedFile file;
    int watch;
    bool may_have_bytes = true;
    /// When a pattern last found it.
    Duration last_found = steady_time();
  };

  void wait(const StopFlag& stop) {
    auto timeout = static_cast<int>(std::max(0ms, next_look_ - steady_time()).count());
    for (const Known& known : files_) {
      if (const int own = known.may_have_bytes ? 0 : known.file.timeout(); own >= 0)
        timeout = std::min(timeout, own);
    }
    const FileWatcher::News news = watcher_->wait(timeout, stop);
    if (news.has_names) next_look_ = std::min(next_look_, soonest_look_);
    for (Known& known : files_)
      known.may_have_bytes =
          known.may_have_bytes || known.file.timeout() >= 0 || news.written.contains(known.watch);
  }

  /// In the order found, and a file waits for an earlier one of its name.
  void read_each(std::span<char> buffer) {
    std::set<std::string_view> busy;
    for (Known& known : files_) {
      const std::string& path = known.file.position().path;
      if (!known.may_have_bytes || busy.contains(path)) continue;
      known.may_have_bytes = known.file.read(buffer);
      if (known.may_have_bytes) busy.insert(path);
    }
  }

  std::vector<Found> find_and_watch() {
    for (const std::string& folder : patterns_.folders()) watcher_->watch_folder(folder);
    return patterns_.find();
  }

  void look_for_files() {
    const Duration now = steady_time();
    for (const Found& found : find_and_watch()) {
      if (!by_id_.contains(found.id)) follow_predecessors(found.path);
      follow(found, Start::after_what_was_copied);
    }
    files_.remove_if([&](Known& known) {
      // What was held back has not been quiet.
      const bool was_read = !std::exchange(known.may_have_bytes, true);
      const bool is_over =
          was_read && now - std::max(known.last_found, known.file.last_read()) > rotate_wait;
      if (!is_over) return false;
      known.file.end();
      watcher_->forget(known.watch);
      by_id_.erase(known.file.position().id);
      return true;
    });
    soonest_look_ = now + (steady_time() - now) * parts_of_time;
    next_look_ = now + look_interval;
  }

  /// Before a new file: those that a rotation may have left, in their order.
  void follow_predecessors(const std::string& path) {
    for (Known& known : files_) {
      if (is_named_after(path, known.file.position().path)) known.file.look_for_truncation();
    }
    follow_copies();
    const auto last = std::find_if(files_.rbegin(), files_.rend(), [&](const Known& known) {
      return known.file.position().path == path;
    });
    if (last == files_.rend()) return;
    for (const Found& found :
         find_successors(last->file.descriptor(), last->file.position(), patterns_))
      follow(found, Start::after_what_was_copied, path);
  }

  /// A file that has been truncated is read after them.
  void follow_copies() {
    for (auto next = files_.begin(); next != files_.end();) {
      const auto known = next++;
      const std::optional<Position> before = known->file.take_truncation();
      if (!before) continue;
      for (const Found& found : find_copies(*before, patterns_))
        follow(found, Start::after_what_was_copied, before->path);
      files_.splice(files_.end(), files_, known);
    }
  }

  /// It goes by the name of the `log` that it is a part of, if one is given. If it cannot be
  /// followed, the next look tries again.
  void follow(const Found& found, Start start, const std::string& log = "") {
    if (const auto known = by_id_.find(found.id); known != by_id_.end()) {
      known->second->last_found = steady_time();
      return;
    }
    try {
      // Connections, scripts and buffers need descriptors too.
      if (files_.size() >= descriptor_limit() / 2)
        throw Error("{} has to wait, as {} files are open, half of what ulimit -n allows",
                    found.path, files_.size());
      Descriptor file = open_to_read(found.path);
      struct stat status {};
      if (fstat(file.number(), &status) != 0 || FileId::of(status) != found.id) return;
      std::optional<Position> position = take_saved_position(found, file);
      if (!position) position = first_position(found, file, start);
      if (!position) return;
      if (!log.empty()) position->path = log;
      std::error_code ignored;
      if (fs::is_symlink(found.path, ignored))
        watcher_->watch_folder(fs::canonical(found.path, ignored).parent_path());
      by_id_[found.id] = &files_.emplace_back(std::move(file), std::move(*position), *this);
      unreadable_.erase(found.path);
    } catch (const Error& error) {
      if (unreadable_.insert(found.path).second) intake_->complain(error.what());
    }
  }

  [[nodiscard]] bool may_be_copy(const std::string& path) const {
    return std::ranges::any_of(files_,
                               [&](const Known& known) {
                                 return is_named_after(path, known.file.position().path);
                               }) ||
           std::ranges::any_of(
               saved_, [&](const auto& saved) { return is_named_after(path, saved.second.path); });
  }

  /// A device's number may change with a boot, and an inode's may have gone to another file.
  std::optional<Position> take_saved_position(const Found& found, const Descriptor& file) {
    for (auto [each, end] = saved_.equal_range(found.id.inode); each != end; ++each) {
      Position position = each->second;
      const bool is_unchanged = !position.head.empty() && position.fits_head(file);
      const bool was_empty = position.head.empty() && position.id == found.id;
      if (!is_unchanged && !was_empty && (position.path != found.path || may_be_copy(found.path)))
        continue;
      saved_.erase(each);
      position.id = found.id;
      position.pattern = found.pattern;
      return position;
    }
    return std::nullopt;
  }

  std::optional<Position> first_position(const Found& found, const Descriptor& file, Start start) {
    if (start == Start::saved_only) return std::nullopt;
    std::optional<off_t> offset = start == Start::end ? lseek(file.number(), 0, SEEK_END) : 0;
    Position position{found.id, found.pattern, found.path};
    for (auto other = files_.begin();
         start == Start::after_what_was_copied && other != files_.end() && offset == 0; ++other) {
      if (!is_named_after(found.path, other->file.position().path)) continue;
      offset = copied_bytes(file, other->file);
      if (offset > 0) position.headings = other->file.position().headings;
    }
    if (!offset) return std::nullopt;
    // A line that is still being written is read from its start.
    move_to_line(position, file, *offset);
    position.head =
        read_at(file, 0, std::min(Position::head_bytes, static_cast<size_t>(position.offset)));
    return position;
  }

  std::string place_;
  bool from_head_;
  FilePatterns patterns_;
  FormatSettings records_;
  std::shared_ptr<Intake> intake_;
  std::optional<FileWatcher> watcher_;
  /// By inode: those whose files have not turned up yet, as a disk may be mounted late.
  std::multimap<uint64_t, Position> saved_;
  int64_t first_count_ = 0;
  std::list<Known> files_;
  std::map<FileId, Known*> by_id_;
  /// Those that have been reported.
  std::set<std::string> unreadable_;
  Duration next_look_{};
  Duration soonest_look_{};
};

}  // namespace

std::unique_ptr<Input> make_tail_input(const InputSettings& settings,
                                       const std::shared_ptr<Intake>& intake) {
  return std::make_unique<TailInput>(settings, intake);
}

}  // namespace setsuna
