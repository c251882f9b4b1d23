#include "inspect.hpp"

#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {

Snapshot::Snapshot(const share::Address& address)
    : database_(address), cards_(share::Card::open_all(database_)) {
  std::erase_if(cards_, [&](const auto& card) { return card->is_over(now_); });
}

std::vector<std::string> Snapshot::stream_names() const {
  std::vector<std::string> names;
  for (const auto& card : cards_) {
    const std::string& name = card->profile().stream;
    if (std::ranges::none_of(names,
                             [&](const std::string& known) { return same_name(known, name); }))
      names.push_back(name);
  }
  return names;
}

const Window& Snapshot::read(std::string_view name) {
  Window& window = windows_.emplace_back(std::string(name), Duration());
  share::Follower(database_, window).update(now_);
  return window;
}

}  // namespace setsuna
