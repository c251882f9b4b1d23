#include "buffer_shelf.hpp"

#include "setsuna/base/files.hpp"
#include "setsuna/base/hash.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

namespace fs = std::filesystem;

/// Marks a buffer whose output has gone, so that no later output takes it for its own.
constexpr std::string_view left_mark = "left-";

std::string name_of(const state::Buffer& buffer) { return buffer.folder().filename(); }

bool is_open(const NamedOutbox& named) { return named.outbox->buffer() != nullptr; }

void rename(state::Buffer& buffer, const std::string& name) {
  try {
    buffer.rename(name);
  } catch (const Error& error) {
    report(error.what());
  }
}

}  // namespace

NamedOutbox::NamedOutbox(Outbox& box, const std::string& type, const std::string& keys)
    : outbox(&box),
      kin{fmt::format("{}-{:08x}-", type, stable_hash(box.name()) >> 32U), type + "-"} {
  folder = box.settings().id.value_or(fmt::format("{}{:08x}", kin[0], stable_hash(keys) >> 32U));
}

BufferShelf::BufferShelf(const fs::path& state_folder, state::Store& store, bool syncs)
    : folder_(state_folder / "buffers"),
      surroundings_{state_folder / "refused", syncs},
      progress_(store, "buffers") {
  const state::Notes earlier_writers = progress_.read();
  for (const fs::path& folder : list_folder(folder_)) {
    if (fs::is_directory(folder)) buffers_.emplace_back(folder, progress_, syncs);
  }
  for (const auto& [writer, note] : earlier_writers) progress_.erase(writer);
}

void BufferShelf::hand_out(const std::vector<NamedOutbox>& outboxes) {
  Spare spare;
  for (state::Buffer& buffer : buffers_) {
    if (std::ranges::none_of(
            outboxes, [&](const NamedOutbox& named) { return named.outbox->buffer() == &buffer; }))
      spare.push_back(&buffer);
  }
  for (const std::string_view mark : {std::string_view(), left_mark}) {
    for (const NamedOutbox& named : outboxes) {
      const auto own = std::ranges::find(spare, std::string(mark) + named.folder,
                                         [](auto* each) { return name_of(*each); });
      if (own == spare.end() || is_open(named)) continue;
      give(named, **own);
      spare.erase(own);
    }
  }
  for (const size_t degree : {0, 1}) give_to_kin(outboxes, degree, spare);
  for (const NamedOutbox& named : outboxes) {
    if (!is_open(named))
      give(named, buffers_.emplace_back(folder_ / named.folder, progress_, surroundings_.syncs));
  }
  for (state::Buffer* buffer : spare) put_aside(*buffer);
}

void BufferShelf::give_to_kin(const std::vector<NamedOutbox>& outboxes, size_t degree,
                              Spare& spare) {
  for (const NamedOutbox& named : outboxes) {
    const std::string& start = named.kin.at(degree);
    const auto is_kin = [&](const state::Buffer* buffer) {
      return name_of(*buffer).starts_with(start);
    };
    const auto is_rival = [&](const NamedOutbox& other) {
      return !is_open(other) && other.kin.at(degree) == start;
    };
    if (is_open(named) || std::ranges::count_if(spare, is_kin) != 1 ||
        std::ranges::count_if(outboxes, is_rival) != 1)
      continue;
    const auto buffer = std::ranges::find_if(spare, is_kin);
    give(named, **buffer);
    spare.erase(buffer);
  }
}

void BufferShelf::give(const NamedOutbox& named, state::Buffer& buffer) {
  if (name_of(buffer) != named.folder) rename(buffer, named.folder);
  if (buffer.bytes() > 0)
    report(fmt::format("{}: {} of records are waiting from before", named.outbox->name(),
                       format_size(buffer.bytes())));
  named.outbox->open(buffer, surroundings_);
}

void BufferShelf::put_aside(state::Buffer& buffer) {
  if (buffer.bytes() == 0) {
    std::error_code ignored;
    fs::remove_all(buffer.folder(), ignored);
    buffers_.remove_if([&](const state::Buffer& each) { return &each == &buffer; });
    return;
  }
  if (!name_of(buffer).starts_with(left_mark))
    rename(buffer, std::string(left_mark) + name_of(buffer));
  report(fmt::format(
      "warning: {} of records wait for an output that the file no longer has\n  to send them, give "
      "an output the key @id {}; to drop them, stop setsuna and remove {}",
      format_size(buffer.bytes()), name_of(buffer), buffer.folder().native()));
}

}  // namespace setsuna
