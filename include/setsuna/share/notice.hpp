#pragma once

#include <optional>
#include <string>

#include "setsuna/share/card.hpp"

namespace setsuna::share {

/// A card that has no rows, by which a daemon shows the counts of one of its parts. Engine thread
/// only, but for the counters.
class Notice {
 public:
  Notice() = default;
  Notice(const Notice&) = delete;
  Notice& operator=(const Notice&) = delete;
  ~Notice() { withdraw(); }

  [[nodiscard]] Counters& counters() const { return board_->counters; }

  [[nodiscard]] OwnBoard& board() { return board_; }

  /// Shows it, unless it is shown: call it again now and then, as the database may be emptied. A
  /// failure costs only the sight of it.
  void show(Membership& database, const Profile& profile);
  void withdraw();

 private:
  OwnBoard board_;
  std::string id_ = make_card_id();
  Membership* database_ = nullptr;
  Descriptor lock_;
};

}  // namespace setsuna::share
