#pragma once

#include <string>
#include <vector>

#include "position.hpp"

namespace setsuna {

/// The files that a tail source is to follow.
class FilePatterns {
 public:
  struct Found {
    FileId id;
    std::string pattern;
    std::string path;
  };

  /// Throws Error.
  FilePatterns(std::vector<std::string> wanted, std::vector<std::string> excluded);

  [[nodiscard]] const std::vector<std::string>& wanted() const { return wanted_; }
  [[nodiscard]] std::vector<Found> find() const;
  /// The regular files among these that are not excluded or compressed, with their ids.
  [[nodiscard]] std::vector<Found> sift(std::vector<Found> files) const;
  /// Those in which files may appear.
  [[nodiscard]] std::vector<std::string> folders() const;

 private:
  std::vector<std::string> wanted_;
  std::vector<std::string> excluded_;
};

}  // namespace setsuna
