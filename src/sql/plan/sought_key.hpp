#pragma once

#include <vector>

#include "expression.hpp"
#include "key_table.hpp"

namespace setsuna::sql {

/// The key that a block asks for at a moment: the `:ip` of `where ip = :ip`.
class SoughtKey {
 public:
  SoughtKey(Workspace& workspace, const std::vector<Node>& values) {
    for (const Node& value : values) parts_.emplace_back(workspace, value, workspace.own_stream());
  }

  [[nodiscard]] size_t size() const { return parts_.size(); }

  /// Sets `found` to what the table keeps for it, or to null. Returns false if several keys equal
  /// it, as '7' and 7 both equal 7. Throws Error.
  template <typename Kept>
  bool find(const KeyTable<Kept>& table, const Moment& moment, const Kept*& found) {
    KeyValues values;
    for (Scalar& part : parts_) {
      part.update(moment);
      values.push_back(part.value());
    }
    int equal = 0;
    found = nullptr;
    table.for_each_equal(values, [&](const auto& entry) {
      found = &entry.kept;
      ++equal;
    });
    return equal <= 1;
  }

 private:
  std::vector<Scalar> parts_;
};

}  // namespace setsuna::sql
