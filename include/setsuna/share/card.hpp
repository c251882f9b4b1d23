#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "setsuna/base/counters.hpp"
#include "setsuna/base/mapping.hpp"
#include "setsuna/share/membership.hpp"

namespace setsuna::share {

/// The part of a process's card that changes. It is mapped by all who read the card.
struct Board {
  /// Its segments are numbered [first_segment, end_segment).
  std::atomic<int64_t> first_segment;
  std::atomic<int64_t> end_segment;
  /// Of its newest record, in milliseconds.
  std::atomic<int64_t> last_time;
  /// Its rows are no longer part of the stream.
  std::atomic<bool> dropped;
  /// It found no room for a segment, and keeps its later rows to itself.
  std::atomic<bool> withdrawn;
  Counters counters;
};

/// The board of this process. It starts as plain memory and keeps its address when it is published,
/// so those who count need not know whether anything is shared.
class OwnBoard {
 public:
  Board& operator*() const { return *reinterpret_cast<Board*>(memory_.data()); }
  Board* operator->() const { return &**this; }

  /// Makes the card, and returns the file whose lock shows that this process is alive. Throws
  /// Error.
  Descriptor publish(Membership& database, const std::string& id, const Profile& profile);

 private:
  Mapping memory_{sizeof(Board)};
};

/// The file by which a process is known: its board, then its profile.
class Card {
 public:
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

  /// Whether it gave its stream this name.
  [[nodiscard]] bool writes(std::string_view stream) const;
  /// A stopped process is alive.
  [[nodiscard]] bool is_alive() const;
  /// Whether the file has lost its name, as when the database was emptied.
  [[nodiscard]] bool is_removed() const;
  /// Whether the process has ended, and its rows with it or since.
  [[nodiscard]] bool is_over(Instant now) const;

 private:
  std::string id_;
  Descriptor file_;
  Mapping board_;
  Profile profile_;
};

std::string segment_name(const std::string& id, int64_t number);

/// Removes a process's card and segments.
void remove_files(const Membership& database, const std::string& id, Board& board);

/// Files stay this long after their rows have expired, so that each reader's next look finds them.
constexpr Duration linger = std::chrono::seconds(2);

}  // namespace setsuna::share
