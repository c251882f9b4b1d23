#include "block_writer.hpp"

#include "setsuna/archive/store.hpp"

namespace setsuna::archive {
namespace {

using Bytes = SqliteFile::Bytes;

constexpr size_t most_open_blocks = 4096;

}  // namespace

void BlockWriter::add(const Entry& entry) {
  const std::string_view name = *entry.texts[app];
  auto open = open_.find(name);
  if (open == open_.end()) {
    if (open_.size() == most_open_blocks) finish();
    open = open_.emplace(name, BlockBuilder()).first;
  }
  open->second.add(entry);
  if (open->second.is_full()) write(name, open->second);
  note_names(entry);
}

void BlockWriter::note_names(const Entry& entry) {
  for (const Listing& listing : listings()) {
    Name name{listing.column, {}};
    if ((name.second.back() = entry.texts[listing.column].value_or("")).empty()) continue;
    for (size_t i = 0; i < listing.parents.size(); ++i)
      name.second[i] = entry.texts[listing.parents[i]].value_or("");
    if (const auto known = names_.find(name); known != names_.end()) {
      known->second = std::max(known->second, entry.rank.stored);
      continue;
    }
    for (std::string_view& text : name.second) text = texts_.emplace_back(text);
    names_.emplace(name, entry.rank.stored);
  }
}

void BlockWriter::finish() {
  for (auto& [name, block] : std::exchange(open_, {})) {
    if (block.head().size == 0) continue;
    absorb_small_blocks(name, block);
    write(name, block);
  }
  for (const auto& [name, stored] : std::exchange(names_, {})) {
    const auto& [first, second, third, value] = name.second;
    file_.sql().run(
        "insert into names values (?, ?, ?, ?, ?, ?) "
        "on conflict do update set stored = max(stored, excluded.stored)",
        {{int64_t{name.first}, Bytes{first}, Bytes{second}, Bytes{third}, Bytes{value}, stored}});
  }
  texts_.clear();
}

void BlockWriter::write(std::string_view app, BlockBuilder& block) {
  file_.insert(app, block);
  block = {};
}

/// An app that logs a line a second would have a block for each. So a block takes in the ones
/// before it that are not much larger, and an entry is written only a few times on its way to a
/// full one.
void BlockWriter::absorb_small_blocks(std::string_view app, BlockBuilder& block) {
  while (true) {
    const auto last = file_.heads("where app = ? order by id desc limit 1", {{Bytes{app}}});
    if (last.empty() || last[0].size > 2 * block.head().size || !block.has_room_for(last[0]) ||
        Duration(block.head().last_stored - last[0].first_stored) > span_)
      return;
    file_.read_entries(last[0], all_places(last[0]), [&](const Entry& entry) { block.add(entry); });
    file_.erase(last[0]);
  }
}

}  // namespace setsuna::archive
