#include "buffered.hpp"

#include <absl/strings/ascii.h>

#include "setsuna/base/hash.hpp"
#include "setsuna/record/nested.hpp"

namespace setsuna {
namespace {

class BufferedOutput final : public Output {
 public:
  explicit BufferedOutput(Outbox& outbox) : outbox_(outbox) {}
  void write(const Batch& batch) override { outbox_.add(batch); }

 private:
  Outbox& outbox_;
};

/// A value goes to the destination whose name hashes highest with it. So their order does not
/// matter, and one more or less moves only its own share.
class ShardedOutput final : public Output {
 public:
  explicit ShardedOutput(std::string field) : field_(std::move(field)) {}

  void add(Outbox& outbox) { shards_.push_back({&outbox, stable_hash(outbox.name())}); }

  void write(const Batch& batch) override {
    const size_t column = place_of(*batch.columns, field_);
    std::string scratch;
    for (uint32_t index = 0; index < batch.view().size(); ++index) {
      const Field field =
          field_or_nested({batch.columns, batch.view(), index}, column, field_, scratch);
      const std::string_view value = field.is_null() ? "" : field.text;
      std::ranges::max_element(shards_, {}, [&](const Shard& shard) {
        return stable_hash(value, shard.seed);
      })->records.push_back(index);
    }
    for (Shard& shard : shards_) {
      if (!shard.records.empty()) shard.outbox->add(editor_.select(batch, shard.records));
      shard.records.clear();
    }
  }

 private:
  struct Shard {
    Outbox* outbox;
    uint64_t seed;
    /// Of the present batch.
    std::vector<uint32_t> records;
  };

  std::string field_;
  std::vector<Shard> shards_;
  BatchEditor editor_;
};

}  // namespace

std::string parse_file_name(std::string_view text) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.';
  };
  text = parse_text(text);
  if (text.starts_with('.') || text.size() > 100 || !std::ranges::all_of(text, is_plain))
    throw Error("it names a file or a folder, so it has up to 100 letters, digits, _ and -");
  return std::string(text);
}

OutputParts make_buffered_output(const BufferSettings& settings,
                                 std::unique_ptr<Destination> destination) {
  OutputParts parts;
  parts.outboxes.push_back(std::make_unique<Outbox>(settings, std::move(destination)));
  parts.output = std::make_unique<BufferedOutput>(*parts.outboxes[0]);
  return parts;
}

OutputParts make_sharded_output(const BufferSettings& settings,
                                std::vector<std::unique_ptr<Destination>> destinations,
                                std::string field) {
  OutputParts parts;
  auto output = std::make_unique<ShardedOutput>(std::move(field));
  for (auto& destination : destinations) {
    BufferSettings own = settings;
    if (own.id) *own.id += fmt::format("-{:08x}", stable_hash(destination->name()) >> 32U);
    output->add(
        *parts.outboxes.emplace_back(std::make_unique<Outbox>(own, std::move(destination))));
  }
  parts.output = std::move(output);
  return parts;
}

}  // namespace setsuna
