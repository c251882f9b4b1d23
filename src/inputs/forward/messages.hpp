#pragma once

#include <absl/container/node_hash_map.h>

#include <optional>
#include <string>

#include "intake.hpp"
#include "seen_chunks.hpp"
#include "setsuna/formats/collector.hpp"
#include "setsuna/formats/msgpack.hpp"

namespace setsuna {

/// Reads the messages of one Forward connection, in all four modes.
class ForwardMessages {
 public:
  ForwardMessages(Intake& intake, SeenChunks& chunks, std::string peer)
      : intake_(intake), chunks_(chunks), peer_(std::move(peer)) {}
  ForwardMessages(const ForwardMessages&) = delete;
  ForwardMessages& operator=(const ForwardMessages&) = delete;
  ~ForwardMessages() { chunks_.arrived(new_ids_); }

  /// Reads one that a framer has found to be whole. Gives its chunk's id, if it wants an ack once
  /// its records have been handed over. Throws Error, having taken none of them, if it is damaged.
  std::optional<std::string_view> read(std::string_view bytes, Instant now);

  /// Returns whether the sink has taken all records so far, and safely if that `is_awaited`.
  bool hand_over(bool is_awaited);

 private:
  using ByTag = absl::node_hash_map<std::string, Collector>;

  struct Options {
    std::optional<std::string_view> chunk;
    bool is_gzip = false;
    /// Fluent Bit also sends metrics and traces.
    bool has_logs = true;
  };

  static Options read_options(msgpack::Reader reader);
  void read_packed(std::string_view entries, std::string_view tag, const Options& options);
  void read_entries(std::string_view bytes, uint64_t count);
  size_t read_usual_entry(std::string_view bytes);
  void read_entry(msgpack::Reader reader);
  void read_record(msgpack::Reader reader);
  void select_tag(std::string_view tag);
  bool is_new(std::string_view tag, const Options& options);
  void gather(ByTag::value_type& tagged);
  void deliver(bool is_awaited);

  Intake& intake_;
  SeenChunks& chunks_;
  std::string peer_;
  Instant now_;
  /// The bad entries of the present message, as text and cause.
  std::vector<std::pair<std::string, std::string>> rejected_;
  bool sink_failed_ = false;
  /// What has been gathered, with the ids of its chunks, and those of chunks that have come again.
  Delivery delivery_;
  std::vector<SeenChunks::Id> new_ids_;
  std::vector<SeenChunks::Id> old_ids_;

  /// Order holds only within a tag, so messages whose tags alternate still make large batches.
  ByTag by_tag_;
  ByTag::value_type* current_ = nullptr;
  /// Those that may have records.
  std::vector<ByTag::value_type*> touched_;
};

}  // namespace setsuna
