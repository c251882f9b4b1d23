#include "survey.hpp"

namespace setsuna {
namespace {

constexpr Duration dossier_life = std::chrono::seconds(10);

}  // namespace

Survey::Survey(std::shared_ptr<const Exhibit> exhibit) : exhibit_(std::move(exhibit)) {
  for (const Exhibit::Part& part : exhibit_->parts)
    parts_.push_back({part.profile, *part.counters, nullptr});
  if (!exhibit_->database) return;
  try {
    for (const std::string& id :
         share::Card::ids(database_.emplace(*exhibit_->database, share::Membership::Stay::brief))) {
      auto card = share::is_own_card(id) ? nullptr : share::Card::open(*database_, id);
      if (card && card->is_alive()) cards_.push_back(std::move(card));
    }
  } catch (const Error&) {
    // The engine reports what is wrong with the database.
    is_whole_ = false;
  }
  std::ranges::sort(cards_, {}, [](const auto& card) { return card->id(); });
  for (const auto& card : cards_)
    parts_.push_back({card->profile(), card->board().counters, card.get()});
}

Json Survey::dossier(const share::Card& card, share::Card::Topic topic) const {
  Json last = Json::parse(card.ask(*database_, topic), nullptr, false);
  const bool is_recent = last.is_object() && last["time"] > json_of(wall_time() - dossier_life);
  return is_recent ? last : Json();
}

}  // namespace setsuna
