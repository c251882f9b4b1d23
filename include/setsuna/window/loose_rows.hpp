#pragma once

#include <utility>

#include "setsuna/window/row.hpp"

namespace setsuna {

/// Records that are in no window, to be read as rows of a stream: by its columns of the same names.
/// Their PKEYIDX is below 0.
class LooseRows {
 public:
  LooseRows(const Schema& schema, Batch batch)
      : batch_(std::move(batch)),
        stored_{batch_.view(), std::make_shared<Layout>(schema.match(batch_.columns)),
                -RowId{batch_.view().size()}, Instant::min()} {}
  LooseRows(const LooseRows&) = delete;
  LooseRows& operator=(const LooseRows&) = delete;
  ~LooseRows() = default;

  [[nodiscard]] uint32_t size() const { return stored_.view.size(); }
  /// It lasts as long as this object.
  Row operator[](uint32_t index) const { return {stored_, index}; }

 private:
  Batch batch_;
  StoredBatch stored_;
};

}  // namespace setsuna
