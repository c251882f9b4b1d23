#pragma once

#include "setsuna/archive/store.hpp"

namespace setsuna::archive {

/// A store, and for how long after their arrival it has its entries.
struct Archive {
  std::shared_ptr<const Store> store;
  Duration keep;
};

/// A process's archives, searched as one. See Store.
class Archives {
 public:
  /// A search keeps the ranks of all rows up to the end of its page, and with several archives the
  /// rows themselves.
  static constexpr size_t deepest_row = 1'000'000;
  static constexpr size_t deepest_merged_row = 100'000;

  /// Throws Error if it has that store, with another `keep`.
  void add(const Archive& archive);
  [[nodiscard]] bool empty() const { return archives_.empty(); }

  [[nodiscard]] Page search(const Search& search, const Slice& slice, Instant now,
                            const StopFlag& stop) const;
  [[nodiscard]] Histogram count(const Search& search, int64_t step, Instant now,
                                const StopFlag& stop) const;
  [[nodiscard]] std::vector<std::string> list(const Listing& listing, const Search& search,
                                              Instant now, const StopFlag& stop) const;

 private:
  std::vector<Archive> archives_;
};

}  // namespace setsuna::archive
