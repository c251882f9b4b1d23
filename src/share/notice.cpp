#include "setsuna/share/notice.hpp"

#include "setsuna/base/error.hpp"

namespace setsuna::share {

void Notice::show(Membership& database, const Profile& profile) {
  if (database_ != nullptr && !lock_.is_unlinked()) return;
  try {
    database.refresh();
    lock_ = board_.publish(database, id_, profile);
    database_ = &database;
  } catch (const Error&) {
    // The streams' publishers report what is wrong with the database.
  }
}

void Notice::withdraw() {
  try {
    if (database_ != nullptr) remove_files(*std::exchange(database_, nullptr), id_, *board_);
  } catch (const Error&) {
    // The next sweep, by anyone, removes it.
  }
  lock_ = {};
}

}  // namespace setsuna::share
