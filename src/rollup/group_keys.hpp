#pragma once

#include "bucket.hpp"

namespace setsuna {

/// Adds `_` and a text that no other value has, and that has no `_` itself.
void append_id_part(std::string& id, Value value);

/// As GROUP BY orders its groups.
void sort_by_keys(std::vector<Bucket::Entry*>& entries);
/// As the store does, which is much faster for it.
void sort_by_bytes(std::vector<Bucket::Entry*>& entries);

}  // namespace setsuna
