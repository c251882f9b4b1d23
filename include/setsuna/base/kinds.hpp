#pragma once

#include <string>
#include <vector>

#include "setsuna/base/error.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {

/// The one of `kinds` that has this `name`. Throws Error, with the nearest, if there is none.
template <typename Kinds>
const auto& find_kind(const Kinds& kinds, std::string_view name, std::string_view noun) {
  std::vector<std::string> names;
  for (const auto& kind : kinds) {
    if (same_name(kind.name, name)) return kind;
    names.emplace_back(kind.name);
  }
  throw Error("there is no {} {}\n  {}They are: {}", noun, excerpt(name), did_you_mean(name, names),
              join(names, " "));
}

}  // namespace setsuna
