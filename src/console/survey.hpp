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

  /// If not, it may lack other processes.
  [[nodiscard]] bool is_whole() const { return is_whole_; }
  /// Our own first.
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  /// Asks another process for a dossier, and gives the one that it wrote last, or null if that is
  /// not recent.
  [[nodiscard]] Json dossier(const share::Card& card, share::Card::Topic topic) const;

 private:
  std::shared_ptr<const Exhibit> exhibit_;
  std::optional<share::Membership> database_;
  share::Cards cards_;
  std::vector<Part> parts_;
  bool is_whole_ = true;
};

}  // namespace setsuna
