#pragma once

#include <array>
#include <list>

#include "setsuna/outputs/outbox.hpp"

namespace setsuna {

/// An outbox, and what its buffer's folder may be called.
struct NamedOutbox {
  /// `keys` is the fingerprint of its output.
  NamedOutbox(Outbox& box, const std::string& type, const std::string& keys);

  Outbox* outbox;
  std::string folder;
  /// How the names start that it would have had with other keys, and with another destination too.
  std::array<std::string, 2> kin;
};

/// The buffers in a state folder, and which outbox has which. Engine thread only.
///
/// An outbox gets the buffer of its name. If there is none, its output may have been edited, as to
/// mend an address: it then takes over the one that has just lost its outbox, if there is no doubt
/// which that is.
class BufferShelf {
 public:
  /// Recovers the buffers. Throws Error.
  BufferShelf(const std::filesystem::path& state_folder, state::Store& store, bool syncs);

  [[nodiscard]] std::list<state::Buffer>& buffers() { return buffers_; }
  /// Opens those that are not open. No others may be.
  void hand_out(const std::vector<NamedOutbox>& outboxes);

 private:
  using Spare = std::vector<state::Buffer*>;

  void give(const NamedOutbox& named, state::Buffer& buffer);
  void give_to_kin(const std::vector<NamedOutbox>& outboxes, size_t degree, Spare& spare);
  void put_aside(state::Buffer& buffer);

  std::filesystem::path folder_;
  Outbox::Surroundings surroundings_;
  state::Notebook progress_;
  std::list<state::Buffer> buffers_;
};

}  // namespace setsuna
