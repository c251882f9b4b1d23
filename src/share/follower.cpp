#include "setsuna/share/follower.hpp"

#include <algorithm>

#include "setsuna/base/names.hpp"

namespace setsuna::share {

void Follower::update(Instant now) {
  if (std::exchange(listings_, database_.listings()) != database_.listings()) find_writers(now);

  // A window can only lose its oldest rows. To lose one writer's, it is filled anew from the rest.
  if (!own_id_ &&
      std::erase_if(writers_, [&](const auto& entry) { return has_left(entry.second); }) > 0) {
    window_.clear();
    for (auto& [id, writer] : writers_) writer = {std::move(writer.card)};
  }

  std::optional<std::string> gap;
  Duration longest{};
  for (auto& [id, writer] : writers_) {
    if (auto reason = open_segments(writer)) gap = std::move(reason);
    longest = std::max(longest, writer.card->profile().window);
  }
  window_.set_gap(std::move(gap));
  if (!own_id_ && !writers_.empty()) window_.set_length(longest);
  merge(now);
  window_.reveal_all(now);
}

void Follower::find_writers(Instant now) {
  std::set<std::string> others;
  for (const std::string& id : Card::ids(database_)) {
    const auto known = writers_.find(id);
    if (known != writers_.end() && !known->second.card->is_removed()) continue;
    std::unique_ptr<Card> card =
        others_.contains(id) || id == own_id_ ? nullptr : Card::open(database_, id);
    const bool wanted = card && same_name(card->profile().stream, window_.name()) &&
                        !card->board().dropped &&
                        (card->profile().named || (!own_id_ && card->is_alive()));
    if (wanted) {
      writers_[id].card = std::move(card);
      appeared_ = true;
    } else if (card || others_.contains(id)) {
      others.insert(id);
    }
  }
  others_ = std::move(others);
  // A writer whose card is merely gone may publish it again, so we keep our place in its rows.
  std::erase_if(writers_, [&](const auto& entry) {
    const Card& card = *entry.second.card;
    return card.profile().named && card.is_removed() && card.is_over(now);
  });
}

bool Follower::has_left(const Writer& writer) {
  const Card& card = *writer.card;
  return card.board().dropped || (!card.profile().named && !card.is_alive());
}

std::optional<std::string> Follower::open_segments(Writer& writer) const {
  const Card& card = *writer.card;
  const Board& board = card.board();
  const auto gap = [&](std::string_view why) {
    return fmt::format("stream {} lacks rows of process {}, {}", window_.name(), card.profile().pid,
                       why);
  };
  for (; writer.next_segment < board.end_segment; ++writer.next_segment) {
    writer.next_segment = std::max<int64_t>(writer.next_segment, board.first_segment);
    if (auto file = database_.open(segment_name(card.id(), writer.next_segment))) {
      auto segment = std::make_shared<Segment>(std::move(*file));
      segment->seal();
      writer.reader.add(std::move(segment));
    } else if (writer.next_segment >= board.first_segment &&
               writer.next_segment < board.end_segment) {
      return gap("as a file of the shared database is missing");
    }
  }
  if (board.withdrawn) return gap("which found no room to share them");
  return std::nullopt;
}

void Follower::merge(Instant now) {
  while (true) {
    SegmentReader* earliest = nullptr;
    Instant earliest_time = now + Duration(1);
    for (auto& [id, writer] : writers_) {
      const auto batch = writer.reader.peek();
      if (!batch || batch->time(0) >= earliest_time) continue;
      earliest = &writer.reader;
      earliest_time = batch->time(0);
    }
    if (earliest == nullptr) break;
    window_.append(earliest->take());
  }
  for (auto& [id, writer] : writers_) {
    const auto& columns = writer.reader.columns();
    if (columns && std::exchange(writer.added_columns, columns) != columns)
      window_.add_columns(*columns);
  }
}

std::optional<Duration> Follower::shortest_window() const {
  std::optional<Duration> shortest;
  for (const auto& [id, writer] : writers_) {
    shortest = std::min(shortest.value_or(Duration::max()), writer.card->profile().window);
  }
  return shortest;
}

}  // namespace setsuna::share
