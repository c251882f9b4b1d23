#include "table_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "setsuna/base/files.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/formats/format.hpp"
#include "setsuna/record/batch_editor.hpp"

namespace setsuna {
namespace {

namespace fs = std::filesystem;

/// A file is loaded once it has been the same for this long, so not while it is being written.
constexpr Duration look_interval{500};

std::vector<std::string> files_at(const std::string& path) {
  std::error_code problem;
  if (!fs::is_directory(path, problem)) return {path};
  std::vector<std::string> files;
  for (fs::recursive_directory_iterator entry(path, problem), end; entry != end;
       entry.increment(problem)) {
    const std::string name = lower_ascii(entry->path().filename().native());
    // Editors and Kubernetes keep copies under such names.
    if (name.starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (name.ends_with(".csv") || name.ends_with(".csv.gz")) {
      files.push_back(entry->path());
    }
  }
  std::ranges::sort(files);
  return files;
}

class TableFiller final : public BatchSink {
 public:
  TableFiller(TableCache::Tables& tables, const std::vector<Criterion>& criteria)
      : tables_(tables), criteria_(criteria) {}

  bool accept(Batch batch) override {
    if (tables_.empty() || tables_.back().columns() != *batch.columns)
      tables_.emplace_back(*batch.columns);
    tables_.back().add(batch.view(), criteria_);
    return true;
  }

 private:
  TableCache::Tables& tables_;
  const std::vector<Criterion>& criteria_;
};

}  // namespace

TableCache::TableCache(EnrichSettings settings) : settings_(std::move(settings)), loaded_(look()) {
  if (!settings_.key.empty()) keys_.insert(settings_.key);
  std::error_code problem;
  for (const Stamp& file : loaded_) {
    if (fs::equivalent(file.path, settings_.lock_file.value_or(""), problem))
      throw Error(
          "lock_file is removed whenever it is found, so it cannot be the table's own file");
  }
  tables_ = load(loaded_);
}

TableCache::~TableCache() {
  stop_.raise();
  if (thread_.joinable()) thread_.join();
}

void TableCache::watch() {
  if (!thread_.joinable()) thread_ = std::thread(&TableCache::keep_fresh, this);
}

bool TableCache::update() {
  if (!has_newer_) return false;
  const std::lock_guard lock(mutex_);
  tables_ = std::move(newer_);
  has_newer_ = false;
  return true;
}

void TableCache::expect_key(Columns names) {
  const std::lock_guard lock(mutex_);
  keys_.insert(std::move(names));
}

TableCache::Stamps TableCache::look() const {
  Stamps stamps;
  for (std::string& path : files_at(*settings_.path)) {
    struct stat status {};
    stat(path.c_str(), &status);
    stamps.push_back({std::move(path),
                      {static_cast<int64_t>(status.st_ino), status.st_size, status.st_ctim.tv_sec,
                       status.st_ctim.tv_nsec}});
  }
  return stamps;
}

std::unique_ptr<TableCache::Tables> TableCache::load(const Stamps& files) {
  if (files.empty()) throw Error("{} has no .csv or .csv.gz file", *settings_.path);
  auto tables = std::make_unique<Tables>();
  for (const Stamp& file : files) add_file(file.path, *tables);
  check_names(*tables);

  std::unique_lock lock(mutex_);
  const std::set<Columns> keys = keys_;
  lock.unlock();
  bool has_key = keys.empty() || tables->empty();
  for (LookupTable& table : *tables) {
    for (const Columns& names : keys) {
      LookupTable::KeyColumns places;
      for (const std::string& name : names)
        places.push_back(static_cast<uint32_t>(place_of(table.columns(), name)));
      std::ranges::sort(places);
      if (places.back() == table.columns().size()) continue;
      table.index(places);
      has_key = true;
    }
  }
  if (!has_key)
    throw Error("{} has no file with the key {}", *settings_.path, join(*keys.begin(), " "));
  return tables;
}

void TableCache::add_file(const std::string& path, Tables& tables) const {
  const std::string text = read_file(path);
  at_place(path, [&] {
    if (trim(text).empty()) throw Error("it is empty");
    InputCounters unused;
    FormatSettings format{
        .name = "csv", .separator = settings_.separator, .skip_bad_records = true};
    format.on_bad_record = [](int64_t line, std::string_view row, std::string_view cause) {
      throw Error("line {}: {}\n  {}", line, cause, excerpt(row));
    };
    const auto csv = make_format(format, unused);
    TableFiller filler(tables, settings_.criteria);
    constexpr size_t piece = 1UL << 20;
    for (size_t at = 0; at < text.size(); at += piece)
      csv->read(std::string_view(text).substr(at, piece), {}, filler);
    csv->end(Format::Ending::complete, {}, filler);
  });
}

void TableCache::check_names(const Tables& tables) const {
  Columns known;
  for (const LookupTable& table : tables) {
    std::ranges::copy_if(table.columns(), std::back_inserter(known),
                         [&](const std::string& name) { return !has_name(known, name); });
  }
  Columns named = settings_.key;
  for (const Criterion& criterion : settings_.criteria) {
    named.insert(named.end(), criterion.values.begin(), criterion.values.end());
    for (const auto& [name, value] : criterion.key) named.push_back(name);
  }
  for (const std::string& name : named) {
    if (tables.empty() || has_name(known, name)) continue;
    throw Error("{} has no column {}\n  {}Its columns are: {}", *settings_.path, name,
                did_you_mean(name, known), excerpt(join(known, " ")));
  }
}

void TableCache::keep_fresh() {
  Duration next_lock_look{};
  for (Stamps before = loaded_;
       !stop_.is_raised(std::min(look_interval, settings_.lock_interval));) {
    const Stamps files = look();
    bool is_wanted = std::exchange(before, files) == files && files != loaded_;
    if (steady_time() >= next_lock_look) {
      next_lock_look = steady_time() + settings_.lock_interval;
      is_wanted = take_lock_file() || is_wanted;
    }
    if (!is_wanted) continue;
    loaded_ = files;
    try {
      std::unique_ptr<Tables> tables = load(files);
      if (look() != files) continue;
      if (tables->empty()) throw Error("{} has no rows", *settings_.path);
      std::unique_lock lock(mutex_);
      newer_.swap(tables);
      has_newer_ = true;
      lock.unlock();
      report(fmt::format("enrich: loaded {} again", *settings_.path));
    } catch (const Error& error) {
      report(
          fmt::format("enrich: {}\n  the table that was loaded before stays in use", error.what()));
    }
  }
}

bool TableCache::take_lock_file() const {
  std::error_code problem;
  if (!settings_.lock_file || !fs::is_regular_file(*settings_.lock_file, problem)) return false;
  if (unlink(settings_.lock_file->c_str()) != 0)
    report(fmt::format("enrich: {}",
                       system_failure("cannot remove " + *settings_.lock_file, errno).what()));
  return true;
}

}  // namespace setsuna
