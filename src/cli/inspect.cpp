#include "inspect.hpp"

#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {

Snapshot::Snapshot(const share::Address& address)
    : database_(address), cards_(share::Card::open_all(database_)) {
  for (auto& card : cards_) {
    if (!card->is_over(now_, share::stream_window(card->profile(), cards_)))
      processes_.push_back(card.get());
  }
}

std::vector<std::string> Snapshot::stream_names() const {
  std::vector<std::string> names;
  for (const share::Card* card : processes_) {
    const std::string& name = card->profile().stream;
    if (!name.empty() && !has_name(names, name)) names.push_back(name);
  }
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
  share::Follower(database_, window).update(now_);
  return window;
}

}  // namespace setsuna
