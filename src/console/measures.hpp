#pragma once

#include <span>

#include "setsuna/base/counters.hpp"
#include "setsuna/share/settings.hpp"

namespace setsuna {

/// One counter of a card, as the pages and `/metrics` know it.
struct Measure {
  enum class Kind { total, level };

  std::string_view name;
  Kind kind;
  int64_t (*read)(const Counters&);
  std::string_view help;
};

/// A job that a card may stand for. A one-liner's has several.
struct Role {
  std::string_view name;
  /// What the part is called in this role. Empty if it does not have it.
  std::string share::Profile::*title;
  std::span<const Measure> measures;
};

std::span<const Role> roles();

}  // namespace setsuna
