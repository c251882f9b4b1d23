#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

#include "setsuna/record/batch.hpp"

namespace setsuna {

/// The position of a name in a stream's columns, or one of the two built-in columns.
using ColumnId = int;
constexpr ColumnId row_id_column = -1;
constexpr ColumnId time_column = -2;

class Schema;

/// Where the columns of a stream stand in batches with these names.
struct Layout {
  static constexpr uint16_t absent = UINT16_MAX;

  std::shared_ptr<const Columns> names;
  /// By ColumnId. Those past its end are absent too.
  std::vector<uint16_t> places;
  const Schema* schema;
};

/// The columns of a stream, which come and go with its records. Engine thread only.
class Schema {
 public:
  explicit Schema(std::string stream) : stream_(std::move(stream)) {}
  Schema(const Schema&) = delete;
  Schema& operator=(const Schema&) = delete;
  ~Schema() = default;

  /// By ColumnId, without the built-in two. The place of one that has gone is empty, and may be
  /// reused.
  [[nodiscard]] const Columns& columns() const { return columns_; }
  /// Without those places.
  [[nodiscard]] Columns names() const;
  /// 0 until it has been told any names. It rises whenever the columns change.
  [[nodiscard]] int64_t version() const { return version_; }
  [[nodiscard]] std::optional<ColumnId> find(std::string_view name) const;

  /// Adds the names that it does not have in any letter case, as far as the limit allows.
  void add(const Columns& names);
  /// A column of this name, now or later, stays when its rows have gone.
  void keep(std::string_view name);
  /// Adds a column that no record has brought. It is NULL until one does, as a key or as a path.
  void await(const std::string& name);
  /// Those that still have not come.
  [[nodiscard]] const Columns& awaited() const { return awaited_; }
  /// Notes which of the awaited paths a record has.
  void look_for_paths(const Record& record);

  /// Adds a batch's columns, and removes those that neither it nor an earlier layout has.
  std::shared_ptr<const Layout> layout_for(const std::shared_ptr<const Columns>& names);
  /// The layout of records that are not the stream's. It adds no column, and needs no release.
  [[nodiscard]] Layout match(const std::shared_ptr<const Columns>& names) const;
  /// No batch has this layout any more.
  void release(const Layout& layout);

  /// The value of a column that is a path into a nested field, or NULL. It lasts until
  /// `forget_texts`.
  [[nodiscard]] Field nested(const Record& record, ColumnId column) const;
  [[nodiscard]] bool has_paths() const { return has_paths_; }
  void forget_texts() {
    if (!unescaped_.empty()) unescaped_.clear();
  }

 private:
  void add_column(const std::string& name);
  void remove_unused(const Columns& but_these);
  std::shared_ptr<const Layout> make_layout(const std::shared_ptr<const Columns>& names);

  std::string stream_;
  Columns columns_;
  /// By upper-case name.
  std::unordered_map<std::string, ColumnId> ids_{{std::string(row_id_name), row_id_column},
                                                 {std::string(time_name), time_column}};
  int64_t version_ = 0;
  bool told_of_limit_ = false;

  std::set<std::string> kept_;
  Columns awaited_;
  bool has_paths_ = false;
  /// By the address of their JSON.
  mutable std::unordered_map<const char*, std::string> unescaped_;

  absl::flat_hash_map<Columns, std::weak_ptr<const Layout>> layouts_;
  std::weak_ptr<const Layout> last_layout_;
  /// By ColumnId: how many layouts have it.
  std::vector<int64_t> users_;
  /// Those whose last layout has gone since the last look.
  std::vector<ColumnId> unused_;
};

}  // namespace setsuna
