#pragma once

#include <map>

#include "record_text.hpp"

namespace setsuna {

/// A path with `${tag}` and strftime's `%Y`, `%m` and so on in it. A tag is always part of one
/// name, so it cannot lead to another folder.
class PathTemplate {
 public:
  /// Throws Error.
  PathTemplate(std::string text, absl::TimeZone zone);

  /// The lines of a parcel's records, without a header, by their paths.
  std::map<std::string, std::string> sort(const Parcel& parcel, RecordText& text) const;

 private:
  [[nodiscard]] std::string fill(const std::string& tag, std::chrono::sys_seconds time) const;

  std::string text_;
  absl::TimeZone zone_;
};

}  // namespace setsuna
