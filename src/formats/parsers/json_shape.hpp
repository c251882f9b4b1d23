#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "setsuna/formats/collector.hpp"

namespace setsuna {

/// The lines of a log mostly differ only in their values. This reads such a line by comparing all
/// else with an earlier one, several times faster than a parser can. It takes no nested value and
/// no escape.
class JsonShape {
 public:
  /// `object` is valid JSON. If it has what this cannot take, the shape stays as it was.
  void learn(std::string_view object);

  /// Adds the members to the record that has not ended. Returns false, perhaps having added some,
  /// unless the text is a valid object of the shape.
  bool read(std::string_view object, Collector& records) const;

 private:
  struct Member {
    /// From the end of the value before to the start of its own.
    std::string lead;
    std::string name;
  };

  std::vector<Member> members_;
  std::string ending_;
};

}  // namespace setsuna
