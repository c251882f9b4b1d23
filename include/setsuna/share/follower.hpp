#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "setsuna/record/segment_log.hpp"
#include "setsuna/share/card.hpp"
#include "setsuna/window/window.hpp"

namespace setsuna::share {

/// Brings the rows that other processes write to a stream into a window, without copying them.
/// Engine thread only.
class Follower {
 public:
  /// With `own_id`, this process writes the stream too: the window keeps its length, and gets only
  /// the rows of the others that gave the name.
  Follower(const Membership& database, Window& window,
           std::optional<std::string> own_id = std::nullopt)
      : database_(database), window_(window), own_id_(std::move(own_id)) {}

  /// Adds the rows that are no newer than `now`, by the database's last refresh, and moves the
  /// window to that time. Throws Error if a segment cannot be read.
  void update(Instant now);

  [[nodiscard]] const Window& window() const { return window_; }
  /// Whether the stream has ever had a writer.
  [[nodiscard]] bool has_appeared() const { return appeared_; }
  /// The least that one of its present writers keeps.
  [[nodiscard]] std::optional<Duration> shortest_window() const;

 private:
  struct Writer {
    std::unique_ptr<Card> card;
    SegmentReader reader;
    int64_t next_segment = 0;
    bool told_columns = false;
    /// The newest of its rows that were removed before we had them.
    Instant last_missed;
  };

  void find_writers(Instant now);
  /// Returns why some of its rows cannot be had, or nothing.
  std::string_view open_segments(Writer& writer, Instant now) const;
  void merge(Instant now);

  const Membership& database_;
  Window& window_;
  std::optional<std::string> own_id_;
  /// By id.
  std::map<std::string, Writer> writers_;
  /// The ids of the cards that are of no interest.
  std::set<std::string> others_;
  int64_t listings_ = 0;
  bool appeared_ = false;
};

}  // namespace setsuna::share
