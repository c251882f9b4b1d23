#include "setsuna/routing/bus.hpp"

#include <algorithm>

namespace setsuna {

const Bus::Step* Bus::next(const std::string& tag, size_t& place) {
  if (place >= steps_.size()) return nullptr;
  if (fitting_.size() > most_tags) fitting_.clear();
  const auto [known, added] = fitting_.try_emplace(tag);
  std::vector<uint32_t>& places = known->second;
  for (uint32_t i = 0; added && i < steps_.size(); ++i) {
    if (steps_[i].pattern.fits(tag)) places.push_back(i);
  }
  const auto found = std::ranges::lower_bound(places, place);
  if (found == places.end()) return nullptr;
  place = *found + 1;
  return &steps_[*found];
}

}  // namespace setsuna
