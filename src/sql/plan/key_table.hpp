#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <string>

#include "setsuna/base/key_map.hpp"
#include "setsuna/record/key.hpp"
#include "setsuna/record/number.hpp"

namespace setsuna::sql {

using KeyValues = absl::InlinedVector<Value, 4>;

/// A bit for each of a key's first values, set if that is a number.
using Numbers = uint32_t;
constexpr size_t most_sought_values = 32;

KeyValues values_of(std::string_view key);
Numbers numbers_in(std::span<const Value> values);
/// Makes the key of these values, with those in `numbers` turned into numbers. Returns false if one
/// is then NULL, and so equals nothing.
bool make_sought_key(std::string& key, std::span<const Value> values, Numbers numbers);

/// Something kept for each key, which can be found as SQL's `=` would find it.
///
/// That is by text between two texts, and otherwise by number: 7 equals both '7' and 'id7'. So a
/// search looks once for each mix of types that the keys have, which is mostly one.
template <typename Kept>
class KeyTable {
 public:
  using Map = KeyMap<Kept>;
  using Entry = typename Map::Entry;

  /// Also gives whether it is new.
  std::pair<Entry*, bool> find_or_add(std::string_view key) {
    const auto found = entries_.find_or_add(key);
    if (found.second) note(*found.first, 1);
    return found;
  }

  void erase(const Entry& entry) {
    note(entry, -1);
    entries_.erase(entry);
  }

  [[nodiscard]] const Map& entries() const { return entries_; }

  /// Calls `visit(const Entry&)` for each key that equals these values, in no set order.
  template <typename Visit>
  void for_each_equal(std::span<const Value> values, const Visit& visit) const {
    const Numbers given = numbers_in(values);
    for (const auto& [kept, count] : mixes_) {
      if (count == 0 || !make_sought_key(sought_, values, kept | given)) continue;
      if ((kept | given) == kept) {
        if (const Entry* entry = entries_.find(sought_)) visit(*entry);
        continue;
      }
      const View& keys = view({kept, kept | given});
      for (auto key = keys.lower_bound({sought_, nullptr});
           key != keys.end() && key->first == sought_; ++key)
        visit(*key->second);
    }
  }

 private:
  /// The keys of one mix, with more of their values turned into numbers.
  using View = std::set<std::pair<std::string, const Entry*>>;
  using Turn = std::pair<Numbers, Numbers>;

  void note(const Entry& entry, int sign) {
    const Numbers numbers = numbers_in(values_of(entry.key));
    auto* mix = std::ranges::find(mixes_, numbers, &std::pair<Numbers, int64_t>::first);
    if (mix == mixes_.end()) mix = mixes_.emplace(mix, numbers, 0);
    mix->second += sign;
    for (auto& [turn, keys] : views_) change(keys, turn, entry, sign);
  }

  static void change(View& keys, Turn turn, const Entry& entry, int sign) {
    const KeyValues values = values_of(entry.key);
    std::string key;
    if (numbers_in(values) != turn.first || !make_sought_key(key, values, turn.second)) return;
    if (sign > 0) {
      keys.emplace(std::move(key), &entry);
    } else {
      keys.erase({std::move(key), &entry});
    }
  }

  /// It is made when it is first needed.
  const View& view(Turn turn) const {
    const auto [known, added] = views_.try_emplace(turn);
    View& keys = known->second;
    if (added) entries_.for_each([&](const Entry& entry) { change(keys, turn, entry, 1); });
    return keys;
  }

  Map entries_;
  /// How many keys have each.
  absl::InlinedVector<std::pair<Numbers, int64_t>, 1> mixes_;
  mutable std::map<Turn, View> views_;
  mutable std::string sought_;
};

}  // namespace setsuna::sql
