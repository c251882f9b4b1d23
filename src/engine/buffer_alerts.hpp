#pragma once

#include "buffer_shelf.hpp"
#include "event_records.hpp"

namespace setsuna {

/// Makes the events `alert.setsuna.buffer`: one fires when a buffer has used half of its room, and
/// resolves when that is down to a quarter.
class BufferAlerts {
 public:
  static constexpr std::string_view rule_name = "setsuna.buffer";

  /// Those that fired before a restart are firing. Throws Error.
  explicit BufferAlerts(state::Store& store);

  /// Also reports them. `free_bytes` are those of the buffers' disk.
  std::vector<Batch> review(const std::vector<NamedOutbox>& outboxes, int64_t free_bytes,
                            Instant now);

 private:
  void tell(Event::State state, const std::string& output, int64_t bytes, int64_t room,
            Instant now);

  state::Notebook notebook_;
  /// By the outbox's name, made unique. Each note is the name.
  state::Notes firing_;
  EventRecords events_{std::string(rule_name)};
};

}  // namespace setsuna
