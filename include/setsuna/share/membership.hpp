#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "setsuna/base/descriptor.hpp"
#include "setsuna/share/settings.hpp"

namespace setsuna::share {

class PrivateFolder;

/// Keeps a shared database in being, and gives access to its files. They lie in a private folder in
/// shared memory, or in one of the same name on disk when that is short of room.
///
/// Each member holds a shared lock on the folder, so whoever can lock it alone knows that it is
/// unused, and removes it. No call here ever waits for another process.
class Membership {
 public:
  enum class Place { anywhere, disk };
  enum class Stay { lasting, brief };

  /// Joins the database or makes it. One that is to last also removes those of this user that have
  /// no member. Throws Error.
  explicit Membership(Address address, Stay stay = Stay::lasting);
  Membership(const Membership&) = delete;
  Membership& operator=(const Membership&) = delete;
  ~Membership();

  /// Takes in what other processes have done to the folder: cheap if that is nothing. If the folder
  /// has been emptied or removed, it joins anew. Throws Error if it cannot.
  void refresh();

  /// As of the last refresh.
  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }
  /// Rises whenever `files` is read again.
  [[nodiscard]] int64_t listings() const { return listings_; }

  /// Makes a file that will grow to about `size`. Others see it only after `fill` has returned 0.
  /// Throws Error if there is no room anywhere.
  Descriptor create(const std::string& name, size_t size, Place place,
                    const std::function<int(int file)>& fill);
  [[nodiscard]] std::optional<Descriptor> open(const std::string& name) const;
  void remove(const std::string& name) const;

 private:
  void join();
  void list();
  [[nodiscard]] bool is_whole() const;
  [[nodiscard]] bool has_room(size_t size) const;

  Address address_;
  std::string name_;
  std::unique_ptr<PrivateFolder> memory_;
  std::vector<std::string> files_;
  int64_t listings_ = 0;
  /// The folder's time at the last listing, if no later change could have the same.
  std::optional<std::chrono::nanoseconds> listed_change_;
};

}  // namespace setsuna::share
