#pragma once

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace setsuna {

/// A hash map whose entries stay where they are, and can be fetched into the cache step by step.
template <typename Kept>
class KeyMap {
 public:
  struct Entry {
    const size_t hash;
    const std::string key;
    Kept kept;
  };

  KeyMap() = default;
  KeyMap(const KeyMap&) = delete;
  KeyMap& operator=(const KeyMap&) = delete;
  /// In the order of their addresses, as freeing a million entries at random holds up an exit.
  ~KeyMap() {
    std::vector<std::unique_ptr<Entry>> entries;
    entries.reserve(size());
    for (const Slot& slot : slots_) entries.push_back(std::move(slot.entry));
    std::ranges::sort(entries);
  }

  [[nodiscard]] size_t size() const { return slots_.size(); }

  [[nodiscard]] const Entry* find(std::string_view key) const {
    // A record mostly asks for the key that it has just been filed under.
    return last_ != nullptr && last_->key == key ? last_ : at({hash_of(key), &key});
  }

  /// Also gives whether it is new.
  std::pair<Entry*, bool> find_or_add(std::string_view key) {
    const size_t hash = hash_of(key);
    const size_t before = size();
    const auto slot = slots_.lazy_emplace(Sought{hash, &key}, [&](const auto& construct) {
      construct(Slot{hash, std::unique_ptr<Entry>(new Entry{hash, std::string(key)})});
    });
    last_ = slot->entry.get();
    return {slot->entry.get(), size() > before};
  }

  void erase(const Entry& entry) {
    if (&entry == last_) last_ = nullptr;
    const std::string_view key = entry.key;
    slots_.erase(Sought{entry.hash, &key});
  }

  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (const Slot& slot : slots_) visit(*slot.entry);
  }

  // The steps. Each touches only memory that the one before has asked for.

  static size_t hash_of(std::string_view key) {
    return absl::Hash<absl::string_view>()({key.data(), key.size()});
  }
  void prefetch_slot(size_t hash) const { slots_.prefetch(Sought{hash}); }
  /// An entry of any key with this hash, or null.
  [[nodiscard]] const Entry* find_hash(size_t hash) const { return at({hash}); }
  static void prefetch(const Entry& entry) {
    __builtin_prefetch(&entry);
    __builtin_prefetch(reinterpret_cast<const char*>(&entry + 1) - 1);
  }

 private:
  struct Slot {
    size_t hash;
    mutable std::unique_ptr<Entry> entry;
  };
  struct Sought {
    size_t hash;
    /// Null for any.
    const std::string_view* key = nullptr;
  };
  struct Hash {
    using is_transparent = void;
    size_t operator()(const auto& item) const { return item.hash; }
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(const Slot& a, const Slot& b) const { return a.entry == b.entry; }
    bool operator()(const Slot& slot, const Sought& sought) const {
      return slot.hash == sought.hash && (sought.key == nullptr || slot.entry->key == *sought.key);
    }
  };

  [[nodiscard]] const Entry* at(Sought sought) const {
    const auto slot = slots_.find(sought);
    return slot == slots_.end() ? nullptr : slot->entry.get();
  }

  absl::flat_hash_set<Slot, Hash, Equal> slots_;
  const Entry* last_ = nullptr;
};

}  // namespace setsuna
