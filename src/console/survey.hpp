#pragma once

#include "setsuna/base/json_document.hpp"
#include "setsuna/engine/control.hpp"
#include "setsuna/share/card.hpp"

namespace setsuna {

/// The parts of this process and of the others that run, at one moment. It never waits for the
/// engine, or for another process.
class Survey {
 public:
  struct Part {
    const share::Profile& profile;
    const Counters& counters;
    /// Null for our own.
    const share::Card* card;
  };

  explicit Survey(std::shared_ptr<const Exhibit> exhibit);

  /// Our own first.
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  /// Asks another process for a dossier, and gives the one that it wrote last, or null if that is
  /// not recent.
  [[nodiscard]] Json dossier(const share::Card& card) const;

 private:
  std::shared_ptr<const Exhibit> exhibit_;
  std::optional<share::Membership> database_;
  share::Cards cards_;
  std::vector<Part> parts_;
};

}  // namespace setsuna
