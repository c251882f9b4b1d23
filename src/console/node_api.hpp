#pragma once

#include "setsuna/base/json_document.hpp"
#include "setsuna/engine/control.hpp"

/// Without a cluster, this node is the only one.
namespace setsuna {

/// As AlisaLog's router gives it.
Json list_workers(const Exhibit& exhibit);

/// For the pages. This node is first.
Json list_nodes(const Exhibit& exhibit);

}  // namespace setsuna
