#include "setsuna/state/frames.hpp"

#include <array>
#include <bit>
#include <map>
#include <numeric>

#include "setsuna/base/hash.hpp"
#include "setsuna/record/batch_builder.hpp"

namespace setsuna::state {
namespace {

static_assert(std::endian::native == std::endian::little, "stored numbers are little-endian");

struct Head {
  uint64_t hash;
  std::array<uint32_t, 4> sizes;
};

/// Tag, names, batch and event times.
using Parts = std::array<std::string_view, 4>;

bool fit_together(const Parts& parts) {
  const BatchView names(parts[1].data());
  const BatchView batch(parts[2].data());
  return names.is_sound(parts[1].size()) && batch.is_sound(parts[2].size()) &&
         names.columns() == batch.columns() &&
         (parts[3].empty() || parts[3].size() == batch.size() * sizeof(EventTime));
}

/// Takes a frame off the bytes, if they start with a good one.
std::optional<Parts> take_frame(std::string_view& bytes) {
  Head head{};
  if (bytes.size() < sizeof head) return std::nullopt;
  std::memcpy(&head, bytes.data(), sizeof head);
  const size_t size = std::accumulate(head.sizes.begin(), head.sizes.end(), sizeof head);
  if (size > bytes.size()) return std::nullopt;

  Parts parts;
  for (size_t i = 0, at = sizeof head; i < parts.size(); at += head.sizes[i++])
    parts[i] = bytes.substr(at, head.sizes[i]);
  // The first test spares a search through damaged bytes nearly all its hashing.
  const BatchView batch(parts[2].data());
  if (!batch.fits(parts[2].size()) || batch.bytes().size() != parts[2].size() ||
      stable_hash(bytes.substr(sizeof head.hash, size - sizeof head.hash)) != head.hash ||
      !fit_together(parts))
    return std::nullopt;
  bytes.remove_prefix(size);
  return parts;
}

}  // namespace

void FrameWriter::append(std::string& out, const Batch& batch) {
  if (columns_ != batch.columns) names_ = pack_names(*(columns_ = batch.columns));
  const Parts parts{batch.tag, names_, batch.view().bytes(),
                    std::string_view(reinterpret_cast<const char*>(batch.event_times.data()),
                                     batch.event_times.size() * sizeof(EventTime))};
  Head head{};
  std::ranges::transform(parts, head.sizes.begin(), &std::string_view::size);
  const size_t start = out.size();
  out.append(reinterpret_cast<const char*>(&head), sizeof head);
  for (const std::string_view part : parts) out += part;
  head.hash = stable_hash(std::string_view(out).substr(start + sizeof head.hash));
  std::memcpy(&out[start], &head.hash, sizeof head.hash);
}

int64_t Unframed::records() const {
  int64_t count = 0;
  for (const Batch& batch : batches) count += batch.view().size();
  return count;
}

Unframed read_frames(std::string_view bytes) {
  Unframed result;
  std::map<std::string_view, std::shared_ptr<const Columns>> known;
  while (!bytes.empty()) {
    const std::optional<Parts> frame = take_frame(bytes);
    if (!frame) {
      bytes.remove_prefix(1);
      ++result.damaged;
      continue;
    }
    const auto& [tag, names, records, times] = *frame;
    std::shared_ptr<const Columns>& columns = known[names];
    if (!columns) columns = std::make_shared<Columns>(unpack_names(BatchView(names.data())));
    Batch& batch =
        result.batches.emplace_back(Batch{columns, std::string(records), std::string(tag)});
    batch.event_times.resize(times.size() / sizeof(EventTime));
    times.copy(reinterpret_cast<char*>(batch.event_times.data()), times.size());
  }
  return result;
}

}  // namespace setsuna::state
