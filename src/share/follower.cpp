#include "setsuna/share/follower.hpp"

#include <algorithm>
#include <queue>

#include "setsuna/base/names.hpp"

namespace setsuna::share {

void Follower::update(Instant now) {
  if (listings_ != database_.listings()) find_writers(now);
  listings_ = database_.listings();

  // A window can only lose its oldest rows. To lose one writer's, it is filled anew from the rest.
  const auto is_dropped = [&](const auto& entry) { return entry.second.card->is_dropped(now); };
  if (!own_id_ && std::erase_if(writers_, is_dropped) > 0) {
    window_.clear();
    for (auto& [id, writer] : writers_) writer = {std::move(writer.card)};
  }

  Duration longest{};
  for (const auto& [id, writer] : writers_)
    longest = std::max(longest, writer.card->profile().window);
  if (!own_id_ && !writers_.empty()) window_.set_length(longest);

  std::optional<std::string> gap;
  for (auto& [id, writer] : writers_) {
    const std::string_view cause = open_segments(writer, now);
    if (!cause.empty())
      gap = fmt::format("stream {} lacks rows of process {}, as {}", window_.name(),
                        writer.card->profile().pid, cause);
  }
  window_.set_gap(std::move(gap));
  merge(now);
  window_.reveal_all(now);
}

void Follower::find_writers(Instant now) {
  const std::vector<std::string> listed = Card::ids(database_);
  std::set<std::string> others;
  for (const std::string& id : listed) {
    const auto known = writers_.find(id);
    if (known != writers_.end() && !known->second.card->is_stale()) continue;
    std::unique_ptr<Card> card =
        others_.contains(id) || id == own_id_ ? nullptr : Card::open(database_, id);
    if (card &&
        (own_id_ ? card->writes(window_.name())
                 : same_name(card->profile().stream, window_.name()) && !card->is_dropped(now))) {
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
    return card.is_over(now, window_.length()) && (own_id_ || !card.is_dropped(now)) &&
           std::ranges::count(listed, entry.first) == 0;
  });
}

std::string_view Follower::open_segments(Writer& writer, Instant now) const {
  const Board& board = writer.card->board();
  const Duration step = writer.card->step();
  writer.reader.set_step(step);
  while (writer.next_segment < board.end_segment) {
    if (auto file = database_.open(segment_name(writer.card->id(), writer.next_segment))) {
      auto segment = std::make_shared<Segment>(std::move(*file));
      segment->seal();
      writer.reader.add(std::move(segment));
      ++writer.next_segment;
    } else if (writer.next_segment < board.first_segment) {
      writer.next_segment = board.first_segment;
      writer.last_missed = board.last_removed;
    } else {
      return "a file of the shared database is missing";
    }
  }
  const Instant expired = now - window_.length();
  // Rows that had expired for their own writer are not lacking, however long our window is.
  if (writer.last_missed + step > std::max(expired, now - writer.card->profile().window))
    return "they expired while this process was behind with its own records";
  return board.last_unshared.load() + step > expired ? "it found no room to share them" : "";
}

void Follower::merge(Instant now) {
  // The next batch of each writer that has one, earliest on top.
  using Next = std::pair<Instant, SegmentReader*>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> next;
  const auto look_at = [&](SegmentReader& reader) {
    if (const auto time = reader.peek(); time && *time <= now) next.emplace(*time, &reader);
  };
  for (auto& [id, writer] : writers_) look_at(writer.reader);
  while (!next.empty()) {
    SegmentReader& reader = *next.top().second;
    next.pop();
    window_.append(reader.take());
    look_at(reader);
  }
  // A writer's columns may be known before it has a record.
  for (auto& [id, writer] : writers_) {
    const auto& columns = writer.reader.columns();
    if (columns && !std::exchange(writer.told_columns, true)) window_.schema().add(*columns);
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
