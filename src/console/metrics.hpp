#pragma once

#include "setsuna/engine/control.hpp"

namespace setsuna {

constexpr std::string_view metrics_type = "text/plain; version=0.0.4; charset=utf-8";

/// In Prometheus's format. Other processes are left out, as they would be counted twice if they had
/// admin ports too.
std::string write_metrics(const Exhibit& exhibit);

}  // namespace setsuna
