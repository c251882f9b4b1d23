#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "buffered.hpp"
#include "path_template.hpp"
#include "setsuna/base/files.hpp"
#include "setsuna/base/gzip.hpp"

namespace setsuna {
namespace {

namespace fs = std::filesystem;

struct Settings : BufferSettings, TextSettings {
  std::optional<std::string> path;
};

constexpr std::array file_keys{Option<Settings>{
    "path", "PATHS", "", [](Settings& s, std::string_view path) { s.path = path; }}};

/// Where a parcel's lines start in each file. It is saved before they are written, so that a second
/// attempt can see how far the first has come.
class Starts {
 public:
  explicit Starts(const Parcel& parcel) : parcel_id_(parcel.id) {
    if (!fs::exists(parcel.scratch)) return;
    const std::string text = read_file(parcel.scratch);
    if (!text.starts_with(head)) return;
    for (size_t at = head.size(), end = 0; (end = text.find('\0', at)) != std::string::npos;
         at = end + 1) {
      char* path = nullptr;
      const off_t start = std::strtoll(&text[at], &path, 10);
      if (*path == ' ') by_path[path + 1] = start;
    }
  }

  [[nodiscard]] bool is_for(const Parcel& parcel) const { return parcel.id == parcel_id_; }

  void save(const Parcel& parcel) const {
    std::string text(head);
    for (const auto& [path, start] : by_path) text += fmt::format("{} {}{}", start, path, '\0');
    try {
      write_private_file(parcel.scratch, text, parcel.syncs);
    } catch (const Error&) {
      // Only sending can make room on a full disk. That is worth the risk of a duplicate.
    }
  }

  std::map<std::string, off_t> by_path;

 private:
  static constexpr std::string_view head = "starts 1\n";
  std::string parcel_id_;
};

off_t size_of(const Descriptor& file) { return lseek(file.number(), 0, SEEK_END); }

class FileDestination final : public Destination {
 public:
  explicit FileDestination(const Settings& settings)
      : path_(needed(settings.path, "path")),
        gzips_(settings.gzip.value_or(path_.ends_with(".gz"))),
        paths_(gzips_ && !path_.ends_with(".gz") ? path_ + ".gz" : path_, settings.zone),
        text_(settings),
        header_(gzips_ && !text_.header().empty() ? gzip(text_.header()) : text_.header()) {
    if (!gzips_ && path_.ends_with(".gz")) throw Error("path ends in .gz, but compress is text");
    if (path_.ends_with('/')) throw Error("path must end in the name of a file");
  }

  [[nodiscard]] std::string name() const override { return "file " + path_; }

  void send(const Parcel& parcel, const StopFlag& /*stop*/) override {
    if (!starts_ || !starts_->is_for(parcel)) starts_.emplace(parcel);
    std::map<std::string, std::string> lacking = paths_.sort(parcel, text_);
    for (auto& [path, bytes] : lacking) {
      if (gzips_) bytes = gzip(bytes);
      leave_what_is_lacking(path, bytes);
    }
    starts_->save(parcel);
    for (const auto& [path, bytes] : lacking) append(path, bytes, parcel.syncs);
  }

 private:
  [[nodiscard]] Descriptor open_to_append(const std::string& path) const {
    std::error_code ignored;
    fs::create_directories(fs::path(path).parent_path(), ignored);
    const int number =
        open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR | S_IRGRP);
    // A tag that is the name of something else there must not hold up the other tags.
    if (number < 0 && (errno == EISDIR || errno == ENOTDIR) &&
        path_.find("${tag}") != std::string::npos)
      throw Refusal("{}", system_failure("cannot open " + path, errno).what());
    Descriptor file(number, "cannot open " + path);
    struct stat status {};
    if (fstat(number, &status) != 0 || !S_ISREG(status.st_mode))
      throw Error("{} is not a regular file", path);
    return file;
  }

  void leave_what_is_lacking(const std::string& path, std::string& bytes) {
    const Descriptor file = open_to_append(path);
    const off_t size = size_of(file);
    const auto lead_at = [&](off_t place) {
      // What another writer has left unfinished would spoil our first line.
      return place == 0 ? header_
                        : std::string(gzips_ || read_at(file, place - 1, 1) == "\n" ? "" : "\n");
    };
    const auto [start, is_new] = starts_->by_path.try_emplace(path, size);
    if (!is_new && start->second <= size) {
      const std::string whole = lead_at(start->second) + bytes;
      if (const std::string there = read_at(file, start->second, whole.size());
          whole.starts_with(there)) {
        bytes = whole.substr(there.size());
        return;
      }
    }
    start->second = size;
    bytes.insert(0, lead_at(size));
  }

  void append(const std::string& path, std::string_view bytes, bool syncs) const {
    const Descriptor file = open_to_append(path);
    const off_t size = size_of(file);
    if (const int code = write_all(file.number(), bytes); code != 0) {
      // Half a line would spoil the next.
      std::ignore = ftruncate(file.number(), size);
      throw system_failure("cannot write " + path, code);
    }
    if (!syncs) return;
    if (fdatasync(file.number()) != 0) throw system_failure("cannot write " + path, errno);
    if (size == 0) sync_folder(fs::path(path).parent_path());
  }

  std::string path_;
  bool gzips_;
  PathTemplate paths_;
  RecordText text_;
  std::string header_;
  std::optional<Starts> starts_;
};

}  // namespace

OutputParts make_file_output(const Section& keys, const OutputContext& /*context*/,
                             Mistakes& mistakes) {
  Settings settings;
  // It stays in the cache on its way.
  settings.chunk_size = 1 << 20;
  read_output_keys(keys, file_keys, settings, mistakes);
  return make_buffered_output(settings, std::make_unique<FileDestination>(settings));
}

}  // namespace setsuna
