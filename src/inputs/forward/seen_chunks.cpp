#include "seen_chunks.hpp"

#include <algorithm>

#include "setsuna/base/hash.hpp"

namespace setsuna {

SeenChunks::Id SeenChunks::id_of(std::string_view tag, std::string_view chunk) {
  return stable_hash(chunk, stable_hash(tag));
}

void SeenChunks::restore(const state::Notes& notes) {
  std::map<uint64_t, Id> by_count;
  for (const auto& [slot, note] : notes)
    by_count.emplace(std::stoull(note.at(0)), std::stoull(note.at(1)));
  const std::lock_guard lock(mutex_);
  for (const auto& [count, id] : by_count) {
    if (ids_.insert(id).second) order_.push_back(id);
    count_ = count;
  }
}

std::optional<state::Edit> SeenChunks::add(Id id) {
  const std::lock_guard lock(mutex_);
  if (!ids_.insert(id).second) return std::nullopt;
  on_their_way_.insert(id);
  order_.push_back(id);
  if (order_.size() > most_chunks) {
    ids_.erase(order_.front());
    order_.pop_front();
  }
  // Each takes the place of the one that is forgotten.
  ++count_;
  return state::Edit{std::to_string(count_ % most_chunks),
                     {{std::to_string(count_), std::to_string(id)}}};
}

void SeenChunks::arrived(std::span<const Id> ids) {
  if (ids.empty()) return;
  const std::lock_guard lock(mutex_);
  for (const Id id : ids) on_their_way_.erase(id);
  some_arrived_.notify_all();
}

void SeenChunks::wait_for(std::span<const Id> ids) {
  std::unique_lock lock(mutex_);
  some_arrived_.wait(lock, [&] {
    return std::ranges::none_of(ids, [&](Id id) { return on_their_way_.contains(id); });
  });
}

}  // namespace setsuna
