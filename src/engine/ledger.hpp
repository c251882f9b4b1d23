#pragma once

#include <future>

#include "buffer_alerts.hpp"
#include "setsuna/engine/pipeline.hpp"
#include "setsuna/state/log.hpp"

namespace setsuna {

/// A daemon's state folder. It saves what the outputs have been given and what all parts have
/// noted, in one commit, and only then lets senders be answered. Until it is opened it keeps
/// nothing. Engine thread only.
class Ledger {
 public:
  [[nodiscard]] state::Store& store() { return store_; }

  /// Throws Error.
  void open(const std::string& folder, bool syncs);
  /// Closes the outboxes that are not among these, and opens those that are new.
  void set_outboxes(std::vector<NamedOutbox> outboxes);
  /// That of the rollup of this name. Throws Error.
  state::Log& log(const std::string& name);
  /// Erases the notes of parts that are no more. Those of rollups are kept for their return.
  void forget_unclaimed();

  /// It is kept once all that has been routed so far is saved.
  void promise(std::promise<void> receipt) { receipts_.push_back(std::move(receipt)); }
  void break_promises() { receipts_.clear(); }

  /// Commits if it is time, which comes sooner if the engine `is_idle`. Returns whether it has.
  bool save(bool is_idle);
  /// Commits now. Returns whether that has worked.
  bool save_now();
  /// When that will be, on the steady clock.
  [[nodiscard]] std::optional<Duration> due() const { return due_; }
  /// The last commit has, and `save` tries again in time.
  [[nodiscard]] bool has_failed() const { return has_failed_; }
  /// Whether records that it has been given cannot be written.
  [[nodiscard]] bool is_failing() const { return has_failed_ && unwritten_bytes() > 0; }
  /// Whether inputs must wait for it.
  [[nodiscard]] bool is_full() const;
  std::vector<Batch> review_buffers(Instant now);

  /// Commits, and has the outboxes send what they have.
  void hurry();
  /// After that. Returns whether each has sent all, or has failed.
  [[nodiscard]] bool wait_for_outboxes(Duration patience) const;
  /// Saves and sends what it can in a short time. Returns whether nothing was lost.
  bool close();

 private:
  [[nodiscard]] size_t unwritten_bytes() const;
  int64_t free_bytes();
  void commit();
  void close_all(const std::vector<Outbox*>& outboxes, Duration patience);

  std::filesystem::path folder_;
  Descriptor lock_;
  state::Store store_;
  std::unique_ptr<BufferShelf> shelf_;
  bool syncs_ = false;
  std::map<std::string, state::Log> logs_;
  std::vector<NamedOutbox> outboxes_;
  std::unique_ptr<BufferAlerts> alerts_;

  std::vector<std::promise<void>> receipts_;
  std::optional<Duration> due_;
  bool has_failed_ = false;
  Outages outages_{"failures to save"};
  int64_t free_bytes_ = 0;
  Duration next_disk_look_{};
};

}  // namespace setsuna
