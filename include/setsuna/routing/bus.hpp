#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <variant>

#include "setsuna/routing/steps.hpp"
#include "setsuna/routing/tag_pattern.hpp"

namespace setsuna {

/// A list of blocks, in the order in which records meet them. Engine thread only.
class Bus {
 public:
  /// What nothing inside takes goes on outside.
  struct Nest {
    Bus* inner;
  };
  /// Records go there and do not come back.
  struct Jump {
    Bus* label;
  };
  /// A copy does.
  struct Copy {
    Bus* target;
  };

  struct Step {
    TagPattern pattern;
    /// For messages.
    std::string place;
    std::variant<Filter*, Keeper*, Output*, Nest, Jump, Copy> work;
  };

  void add(Step step) { steps_.push_back(std::move(step)); }

  /// The first step at or after a place that fits the tag, or null. Moves the place past it. The
  /// patterns are tried once for each tag.
  const Step* next(const std::string& tag, size_t& place);

 private:
  static constexpr size_t most_tags = 100'000;

  std::vector<Step> steps_;
  absl::flat_hash_map<std::string, std::vector<uint32_t>> fitting_;
};

}  // namespace setsuna
