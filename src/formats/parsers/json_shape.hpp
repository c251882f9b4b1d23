#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "setsuna/formats/collector.hpp"

namespace setsuna {

/// The lines of a log mostly differ only in their values. This reads such a line by comparing all
/// else with an earlier one, several times faster than a parser can.
class JsonShape {
 public:
  /// `object` is valid JSON. If it has too many values, the shape stays as it was.
  void learn(std::string_view object);

  /// Adds the members to the record that has not ended. Returns false, perhaps having added some,
  /// unless the text is a valid object of the shape.
  bool read(std::string_view object, Collector& records) const;

 private:
  /// What comes after some fixed text: a member that is a scalar; or the start of one that is
  /// nested, a scalar inside it, or its end.
  enum class Next { scalar, opening, inner_scalar, closing };

  struct Step {
    std::string lead;
    Next next;
    /// Of the member.
    std::string name;
    /// The member has had white space between its parts.
    bool is_loose;
  };

  std::vector<Step> steps_;
  std::string ending_;
};

}  // namespace setsuna
