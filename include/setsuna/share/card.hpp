#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "setsuna/base/counters.hpp"
#include "setsuna/base/mapping.hpp"
#include "setsuna/share/membership.hpp"

namespace setsuna::share {

/// The part of a process's card that changes. It is mapped by all who read the card, and starts as
/// zeros: a time that has not been set is 1970.
struct Board {
  /// Its segments are numbered [first_segment, end_segment).
  std::atomic<int64_t> first_segment;
  std::atomic<int64_t> end_segment;

  /// Its times, here and in its segments, are on the clock that had this ClockReading::boot.
  std::atomic<Instant> boot;
  /// The time of its newest record; of the newest in a segment that has been removed; and of the
  /// newest that it found no room to share.
  std::atomic<Instant> last_time;
  std::atomic<Instant> last_removed;
  std::atomic<Instant> last_unshared;
  /// If it is set: when its rows stop being part of the stream.
  std::atomic<Instant> dropped_at;
  /// A reader sets it to be told more than the counters, in a dossier. That costs more
  /// with all about a rule, and so has it only for a while after that was asked for.
  std::atomic<bool> is_asked;
  std::atomic<Instant> wants_rule_until;

  Counters counters;
};
static_assert(std::atomic<Instant>::is_always_lock_free);

/// The board of this process. It starts as plain memory and keeps its address when it is published,
/// so those who count need not know whether anything is shared.
class OwnBoard {
 public:
  Board& operator*() const { return *reinterpret_cast<Board*>(memory_->data()); }
  Board* operator->() const { return &**this; }

  /// Makes the card, and returns the file whose lock shows that this process is alive. Throws
  /// Error.
  Descriptor publish(Membership& database, const std::string& id, const Profile& profile);
  /// Puts a text beside the card, once that has been published. A failure costs only the sight of
  /// it.
  void answer(Membership& database, std::string_view dossier) const;

  /// They stay readable when the board has gone.
  [[nodiscard]] std::shared_ptr<const Counters> counters() const {
    return {memory_, &(*this)->counters};
  }

 private:
  std::shared_ptr<Mapping> memory_ = std::make_shared<Mapping>(sizeof(Board));
  std::string id_;
};

/// The file by which a process is known: its board, then its profile.
class Card {
 public:
  enum class Topic { process, rule };

  /// Null if it is gone or unreadable.
  static std::unique_ptr<Card> open(const Membership& database, const std::string& id);
  /// The ids of all cards, as of the last refresh.
  static std::vector<std::string> ids(const Membership& database);
  /// All of them, oldest first.
  static std::vector<std::unique_ptr<Card>> open_all(const Membership& database);

  Card(std::string id, Descriptor file, Profile profile);

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const Profile& profile() const { return profile_; }
  [[nodiscard]] Board& board() const { return *reinterpret_cast<Board*>(board_.data()); }

  /// Asks for a new dossier, and gives the last one, if there is any.
  [[nodiscard]] std::string ask(const Membership& database, Topic topic) const;

  /// Whether it gave its stream this name, and no later writer has started the stream anew.
  [[nodiscard]] bool writes(std::string_view stream) const;
  /// A stopped process is alive.
  [[nodiscard]] bool is_alive() const;
  /// Whether a live process has a newer card than this one, or will have, as after an emptying.
  [[nodiscard]] bool is_stale() const;

  /// By how much the clock has been set since it started, which is to be added to its times.
  [[nodiscard]] Duration step() const { return read_clock().step_since(board().boot); }
  /// Whether its rows have stopped being part of the stream, expired or not.
  [[nodiscard]] bool is_dropped(Instant now) const;
  /// Whether the process has ended, and has no row left in a window of this length.
  [[nodiscard]] bool is_over(Instant now, Duration window) const;

 private:
  std::string id_;
  /// Closed once the process is known to have ended, as a stream may have had thousands.
  mutable Descriptor file_;
  Mapping board_;
  Profile profile_;
};

using Cards = std::vector<std::unique_ptr<Card>>;

/// Readers see a named stream through the longest window among its writers.
Duration stream_window(const Profile& writer, const Cards& cards);

std::string make_card_id();
/// Whether this process has made it.
bool is_own_card(std::string_view id);
std::string segment_name(const std::string& id, int64_t number);

/// Removes a process's card and segments.
void remove_files(const Membership& database, const std::string& id, Board& board);

}  // namespace setsuna::share
