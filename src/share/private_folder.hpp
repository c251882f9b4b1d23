#pragma once

#include <optional>
#include <string>
#include <vector>

#include "setsuna/base/descriptor.hpp"

namespace setsuna::share {

/// An open folder that only this user can enter, inside one where anyone may write. Files are
/// reached through the descriptor, so no one can swap the folder after it has been checked.
class PrivateFolder {
 public:
  enum class Missing { create, give_up };

  /// Opens `path`. If another user has taken that name, it is the first of `path.1`, `path.2`, …
  /// that is ours or free. Throws Error if it cannot be created.
  static std::optional<PrivateFolder> find(const std::string& path, Missing missing);
  /// Exactly `path`, if that is a private folder of ours.
  static std::optional<PrivateFolder> open(const std::string& path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] int descriptor() const { return folder_.number(); }

  [[nodiscard]] bool is_removed() const { return folder_.is_unlinked(); }

  [[nodiscard]] std::vector<std::string> list() const;
  /// For reading and writing.
  [[nodiscard]] std::optional<Descriptor> open_file(const std::string& name, int flags = 0) const;
  void remove_file(const std::string& name) const;
  /// Removes the files and the folder.
  void remove() const;

 private:
  PrivateFolder(std::string path, Descriptor folder)
      : path_(std::move(path)), folder_(std::move(folder)) {}

  std::string path_;
  Descriptor folder_;
};

/// The names in any folder; none if it cannot be read.
std::vector<std::string> list_folder(int parent, const char* path);

}  // namespace setsuna::share
