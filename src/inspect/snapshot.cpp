#include "setsuna/inspect/snapshot.hpp"

#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

void fill(Window& window, const PinnedRows& rows, Instant now) {
  window.set_length(rows.length);
  SegmentReader reader;
  for (const auto& segment : rows.segments) reader.add(segment);
  reader.set_step(rows.step);
  for (auto next = reader.peek(); next && *next <= now; next = reader.peek())
    window.append(reader.take());
  if (!rows.columns.empty()) window.schema().add(rows.columns);
  window.reveal_all(now);
}

}  // namespace

Snapshot::Snapshot(const std::optional<share::Address>& address, std::vector<PinnedRows> own,
                   Instant now)
    : own_(std::move(own)), now_(now) {
  if (address) cards_ = share::Card::open_all(database_.emplace(*address));
  for (auto& card : cards_) {
    if (!card->is_over(taken_, share::stream_window(card->profile(), cards_)))
      processes_.push_back(card.get());
  }
}

std::vector<std::string> Snapshot::stream_names() const {
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (!name.empty() && !has_name(names, name)) names.push_back(name);
  };
  for (const PinnedRows& rows : own_) add(rows.stream);
  for (const share::Card* card : processes_) add(card->profile().stream);
  return names;
}

bool Snapshot::add_path(const Window& stream, const std::string& path) {
  const auto window = std::ranges::find(windows_, stream.name(), &Window::name);
  if (window == windows_.end()) return false;
  window->await_column(path);
  return window->schema().awaited().empty();
}

const Window& Snapshot::read(std::string_view name) {
  Window& window = windows_.emplace_back(std::string(name), Duration());
  const auto own = std::ranges::find_if(
      own_, [&](const PinnedRows& rows) { return same_name(rows.stream, name); });
  if (own != own_.end()) {
    fill(window, *own, now_);
  } else if (database_) {
    share::Follower(*database_, window).update(taken_);
  }
  return window;
}

}  // namespace setsuna
