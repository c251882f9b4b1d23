#include "setsuna/state/log.hpp"

#include "setsuna/base/report.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna::state {
namespace {

constexpr size_t chunk_size = 8UL << 20;
constexpr const char* cut_key = "cut";

}  // namespace

Log::Log(const std::filesystem::path& folder, Store& store, const std::string& owner, bool syncs)
    : notebook_(store, owner), buffer_(folder, notebook_, syncs) {
  buffer_.set_chunk_size(chunk_size);
  for (const auto& [key, note] : notebook_.read()) {
    if (key == cut_key) cut_ids_ = split(note.at(0), " ");
    if (key != cut_key && key != buffer_.writer()) notebook_.erase(key);
  }
  confirm();
}

void Log::replay(const std::function<void(const Batch&)>& read) {
  for (const Buffer::Chunk& chunk : buffer_.end_chunks()) {
    if (std::ranges::count(cut_ids_, chunk.id) > 0) continue;
    const Unframed content = Buffer::read(chunk);
    if (content.damaged > 0)
      report(fmt::format("{} of {} cannot be read, as after a loss of power; the rest is counted",
                         count_of(static_cast<int64_t>(content.damaged), "byte"),
                         chunk.path.native()));
    std::ranges::for_each(content.batches, read);
  }
}

void Log::cut() {
  if (bytes() == 0) return;
  owed_bytes_ += buffer_.unwritten_bytes();
  buffer_.forget_unwritten();
  cut_bytes_ = buffer_.bytes();
  cut_ids_.clear();
  for (const Buffer::Chunk& chunk : buffer_.end_chunks()) cut_ids_.push_back(chunk.id);
  notebook_.put(cut_key, {join(cut_ids_, " ")});
}

void Log::confirm() {
  buffer_.confirm();
  for (const std::string& id : std::exchange(cut_ids_, {})) buffer_.drop(id);
  cut_bytes_ = 0;
  owed_bytes_ = 0;
}

}  // namespace setsuna::state
