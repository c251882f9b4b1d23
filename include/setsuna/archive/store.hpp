#pragma once

#include <absl/functional/function_ref.h>

#include <filesystem>
#include <map>
#include <memory>
#include <vector>

#include "setsuna/archive/entry.hpp"
#include "setsuna/base/stop_flag.hpp"
#include "setsuna/net/clickhouse_client.hpp"

namespace setsuna::archive {

/// Which entries are wanted. All of it must hold.
struct Search {
  /// Of columns that are filters. No text is empty.
  std::map<Column, std::string> equal;
  /// Their times are in [start, end).
  int64_t start = 0;
  int64_t end = INT64_MAX;
  /// Literal, and in its letter case. Every entry has the empty one.
  std::string keyword;
  /// Those that arrived by then have expired.
  int64_t stored_after = 0;
};

/// Which of them, and how much of each.
struct Slice {
  size_t skip = 0;
  size_t take = 0;
  size_t longest_text = INT32_MAX;
};

struct Page {
  struct Row {
    Rank rank;
    std::string json;
  };

  /// On all pages.
  int64_t total = 0;
  /// Highest rank first.
  std::vector<Row> rows;
};

/// How many entries there are, by the number of a step after the search's start, and by level: 1 to
/// 5, or else 0.
using Histogram = std::map<int64_t, std::array<int64_t, 6>>;

/// A column whose values are listed, and those that narrow the list.
struct Listing {
  Column column;
  std::vector<Column> parents;
};
const std::vector<Listing>& listings();

constexpr size_t most_listed = 10'000;
constexpr size_t most_page_bytes = 256UL << 20;
inline Error page_too_large() {
  return Error("the page is larger than the limit of 256 MiB; ask for fewer rows");
}
/// For each question to a store.
constexpr Duration search_patience = std::chrono::seconds(30);

/// Entries that are stored together, and once, however often they are given.
struct Load {
  using Visit = absl::FunctionRef<void(const Entry&)>;

  std::string_view id;
  absl::FunctionRef<void(Visit)> for_each;
};

/// Where entries are kept. One thread adds, and any may call the rest at any time. All but `name`
/// throw Error, also soon after `stop` is raised. Until the first `add` it touches nothing, and is
/// empty.
class Store {
 public:
  virtual ~Store() = default;

  /// Where it is, with no secret. Stores of one name have the same entries.
  [[nodiscard]] virtual std::string name() const = 0;

  virtual void add(const Load& load, const StopFlag& stop) = 0;
  /// Frees the room of entries that arrived by this time, as far as that is cheap.
  virtual void purge(int64_t stored_until, const StopFlag& stop) const = 0;

  [[nodiscard]] virtual Page search(const Search& search, const Slice& slice,
                                    const StopFlag& stop) const = 0;
  /// Adds its entries, in steps of so many milliseconds.
  virtual void count(const Search& search, int64_t step, Histogram& histogram,
                     const StopFlag& stop) const = 0;
  /// The first values that are not empty, in order. It heeds only the search's `stored_after`, and
  /// what it asks of the listing's parents.
  [[nodiscard]] virtual std::vector<std::string> list(const Listing& listing, const Search& search,
                                                      const StopFlag& stop) const = 0;
};

/// Entries whose arrivals lie further apart than `span` do not share a block, and so do not keep
/// each other from being purged. With `syncs`, what is added outlasts a loss of power.
std::unique_ptr<Store> make_sqlite_store(std::filesystem::path path, Duration span, bool syncs);
/// Throws Error for a bad URL.
std::unique_ptr<Store> make_clickhouse_store(ClickHouseClient::Settings settings);

}  // namespace setsuna::archive
