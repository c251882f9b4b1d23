#include "setsuna/sql/database.hpp"

#include <algorithm>

#include "scan_watch.hpp"
#include "setsuna/base/names.hpp"

namespace setsuna::sql {

Database::Database(Duration timeout, const Window& own, StreamSource other_streams)
    : timeout_(timeout),
      other_streams_(std::move(other_streams)),
      streams_{&own},
      scans_(std::make_unique<ScanWatch>()) {}

Database::~Database() = default;

Query& Database::add(QuerySpec spec) {
  const auto source = [this](std::string_view name) { return open(name); };
  return *queries_.emplace_back(
      std::make_unique<Query>(std::move(spec), timeout_, source, *scans_));
}

const Window* Database::open(std::string_view name) {
  const auto known = std::ranges::find_if(
      streams_, [&](const Window* stream) { return same_name(stream->name(), name); });
  if (known != streams_.end()) return *known;
  // SQLite's own tables would hide a stream of that name, so there is none.
  const Window* opened =
      other_streams_ && !upper_case(name).starts_with("SQLITE_") ? other_streams_(name) : nullptr;
  return opened != nullptr ? streams_.emplace_back(opened) : nullptr;
}

void Database::prepare() {
  for (const auto& query : queries_) query->prepare();
}

void Database::catch_up(const Moment& moment) {
  for (const auto& query : queries_) query->catch_up(moment);
}

void Database::expire() {
  for (const auto& query : queries_) query->expire();
}

void Database::rebuild() {
  for (const auto& query : queries_) query->rebuild();
}

}  // namespace setsuna::sql
