#include <array>

#include "buffered.hpp"
#include "setsuna/archive/entry_reader.hpp"
#include "setsuna/base/hash.hpp"

namespace setsuna {
namespace {

using namespace std::chrono_literals;

struct Settings : BufferSettings {
  std::optional<Duration> keep;
  bool is_in_clickhouse = false;
  ClickHouseClient::Settings store{.table = "log"};
};

using Key = Option<Settings>;
using Text = std::string_view;

void set_clickhouse(Settings& settings, Text url) {
  settings.is_in_clickhouse = true;
  settings.store.http.url = parse_text(url);
}

// clang-format off
constexpr std::array archive_keys{
    Key{"keep", "DURATION", "", [](Settings& s, Text time) { s.keep = parse_length(time); }},
    Key{"table", "NAME", "", [](Settings& s, Text name) { s.store.table = parse_file_name(name); }},
    Key{"clickhouse", "URL", "", set_clickhouse},
    Key{"database", "NAME", "", [](Settings& s, Text name) { s.store.database = parse_fixed_name(name); }},
    Key{"username", "NAME", "", [](Settings& s, Text name) { s.store.http.user = name; }},
    Key{"password", "SECRET", "", [](Settings& s, Text secret) { s.store.http.password = secret; }},
    Key{"ca_path", "FILE", "", [](Settings& s, Text path) { s.store.http.authorities = path; }}};
// clang-format on

/// Entries that have expired stay on disk for at most about this share of `keep`.
constexpr int purges_per_keep = 8;

/// A serial is the chunk's number, the record's place in the chunk, and a mark of the process. So
/// those of one millisecond are in the order of their arrival, and are the same at each attempt.
constexpr unsigned place_shift = 20;
constexpr unsigned number_shift = 48;

uint64_t first_serial(const Parcel& parcel) {
  constexpr size_t number_digits = 16;
  const uint64_t number = std::stoull(parcel.chunk_id.substr(0, number_digits), nullptr, 16);
  return number << number_shift | static_cast<uint64_t>(parcel.first) << place_shift |
         stable_hash(parcel.chunk_id) >> (64 - place_shift);
}

class ArchiveDestination final : public Destination {
 public:
  ArchiveDestination(std::shared_ptr<archive::Store> store, Duration keep)
      : store_(std::move(store)), keep_(keep) {}

  [[nodiscard]] std::string name() const override { return "archive " + store_->name(); }

  void send(const Parcel& parcel, const StopFlag& stop) override {
    const auto for_each = [&](archive::Load::Visit visit) {
      uint64_t serial = first_serial(parcel);
      parcel.for_each([&](const Batch& batch, const Record& record) {
        visit(reader_.read(batch, record, serial));
        serial += 1U << place_shift;
      });
    };
    store_->add({parcel.id, for_each}, stop);
  }

  [[nodiscard]] std::optional<Duration> upkeep_interval() const override {
    return std::clamp<Duration>(keep_ / purges_per_keep, 1s, 5min);
  }

  void keep_up(Instant now, const StopFlag& stop) const override {
    store_->purge((now - keep_).time_since_epoch().count(), stop);
  }

 private:
  std::shared_ptr<archive::Store> store_;
  Duration keep_;
  archive::EntryReader reader_;
};

std::shared_ptr<archive::Store> make_store(const Settings& settings, Duration keep,
                                           const OutputContext& context) {
  const auto& [http, database, table] = settings.store;
  if (settings.is_in_clickhouse)
    return at_place("clickhouse", [&] { return archive::make_clickhouse_store(settings.store); });
  if (database || http.user || http.password || http.authorities)
    throw Error("database, username, password and ca_path need the key clickhouse");
  return archive::make_sqlite_store(context.state_folder / "archive" / (table + ".db"),
                                    keep / purges_per_keep, context.syncs);
}

}  // namespace

OutputParts make_archive_output(const Section& keys, const OutputContext& context,
                                Mistakes& mistakes) {
  Settings settings;
  read_output_keys(keys, archive_keys, settings, mistakes);
  const Duration keep = needed(settings.keep, "keep");
  const std::shared_ptr<archive::Store> store = make_store(settings, keep, context);
  OutputParts parts =
      make_buffered_output(settings, std::make_unique<ArchiveDestination>(store, keep));
  parts.archive = {store, keep};
  return parts;
}

}  // namespace setsuna
