#include "ledger.hpp"

#include "setsuna/base/files.hpp"
#include "setsuna/base/hash.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/rollup/rollup.hpp"
#include "setsuna/state/folder.hpp"

namespace setsuna {
namespace {

using namespace std::chrono_literals;

// How long a commit is put off to gather more: if nobody waits for it, if a sender does while
// records keep coming, and after a failure.
constexpr Duration easy_delay = 50ms;
constexpr Duration busy_delay = 2ms;
constexpr Duration retry_delay = 100ms;
constexpr size_t most_unwritten = 1UL << 20;

constexpr std::string_view log_owner = "log of ";

constexpr Duration disk_look_interval = 50ms;
/// With less, the store's log could take the room that is needed to empty it.
constexpr int64_t tight_disk_bytes = 16 << 20;
/// How long an outbox may go on sending: at a reload, while records wait, and at the exit.
constexpr Duration reload_patience = 2s;
constexpr Duration exit_patience = 5s;

}  // namespace

void Ledger::open(const std::string& folder, bool syncs) {
  folder_ = std::filesystem::absolute(folder);
  lock_ = state::lock_folder(folder_);
  syncs_ = syncs;
  for (const char* kind : {"buffers", "logs"})
    std::ranges::for_each(list_folder(folder_ / kind), state::Buffer::check_versions);
  store_.open(folder_ / "state.db", syncs);
  shelf_ = std::make_unique<BufferShelf>(folder_, store_, syncs);
  alerts_ = std::make_unique<BufferAlerts>(store_);
}

void Ledger::set_outboxes(std::vector<NamedOutbox> outboxes) {
  if (!shelf_) return;
  std::vector<Outbox*> going;
  for (const NamedOutbox& named : outboxes_) {
    if (std::ranges::count(outboxes, named.outbox, &NamedOutbox::outbox) == 0)
      going.push_back(named.outbox);
  }
  close_all(going, reload_patience);
  outboxes_ = std::move(outboxes);
  shelf_->hand_out(outboxes_);
  commit();
}

state::Log& Ledger::log(const std::string& name) {
  const std::filesystem::path folder = folder_ / "logs" / fmt::format("{:016x}", stable_hash(name));
  return logs_.try_emplace(name, folder, store_, std::string(log_owner) + name, syncs_)
      .first->second;
}

void Ledger::close_all(const std::vector<Outbox*>& outboxes, Duration patience) {
  commit();
  const Duration deadline = steady_time() + patience;
  std::ranges::for_each(outboxes, &Outbox::hurry);
  for (Outbox* outbox : outboxes) outbox->close(deadline);
}

void Ledger::forget_unclaimed() {
  for (const std::string& owner : store_.unclaimed()) {
    const state::Notebook notebook(store_, owner);
    if (owner.starts_with(Rollup::notes_owner)) Rollup::tell_of_absence(owner, notebook);
    if (owner.starts_with(Rollup::notes_owner) || owner.starts_with(log_owner)) continue;
    const state::Notes notes = notebook.read();
    notebook.erase_all();
    if (owner.starts_with(unfinished_events) && !notes.empty()) {
      report(fmt::format("dropped {} of {}, which the file no longer has",
                         count_of(std::ssize(notes), "unfinished event"),
                         owner.substr(unfinished_events.size())));
    }
  }
}

size_t Ledger::unwritten_bytes() const {
  if (!shelf_) return 0;
  size_t bytes = 0;
  for (const state::Buffer& buffer : shelf_->buffers()) bytes += buffer.unwritten_bytes();
  for (const auto& [name, log] : logs_) bytes += log.unwritten_bytes();
  return bytes;
}

bool Ledger::is_full() const {
  return is_failing() || std::ranges::any_of(outboxes_, [](const NamedOutbox& named) {
           return named.outbox->is_full();
         });
}

bool Ledger::save(bool is_idle) {
  const size_t unwritten = unwritten_bytes();
  // A sender waits only for its records, and for what keeps them from being counted twice.
  if (unwritten == 0 && (!store_.has_edits() || has_failed_)) {
    for (std::promise<void>& receipt : std::exchange(receipts_, {})) receipt.set_value();
  }
  if (unwritten == 0 && !store_.has_edits()) return false;

  const Duration now = steady_time();
  Duration delay = receipts_.empty() ? easy_delay : busy_delay;
  if (unwritten >= most_unwritten || (is_idle && !receipts_.empty())) delay = {};
  if (!has_failed_) due_ = std::min(due_.value_or(Duration::max()), now + delay);
  if (now < due_) return false;
  commit();
  return true;
}

bool Ledger::save_now() {
  if (shelf_) commit();
  return !has_failed_;
}

void Ledger::commit() {
  const auto for_each_file = [&](const auto& step) {
    std::ranges::for_each(shelf_->buffers(), step);
    for (auto& [name, log] : logs_) step(log);
  };
  try {
    for_each_file([](auto& file) { file.write(); });
    store_.commit();
    for_each_file([](auto& file) { file.confirm(); });
    for (std::promise<void>& receipt : std::exchange(receipts_, {})) receipt.set_value();
    due_.reset();
    has_failed_ = false;
    outages_.succeed("the state is saved again");
  } catch (const Error& error) {
    for_each_file([](auto& file) { file.take_back(); });
    due_ = steady_time() + retry_delay;
    has_failed_ = true;
    outages_.fail(fmt::format(
        "{}\n  it is tried again; records for outputs, and their senders, wait until then",
        error.what()));
  }
  if (has_failed_ || free_bytes() < tight_disk_bytes) store_.shrink();
  for (auto& [name, log] : logs_) log.set_free_bytes(free_bytes());
  for (const NamedOutbox& named : outboxes_) named.outbox->make_room(has_failed_);
}

int64_t Ledger::free_bytes() {
  if (steady_time() >= next_disk_look_) {
    next_disk_look_ = steady_time() + disk_look_interval;
    std::error_code ignored;
    free_bytes_ = static_cast<int64_t>(
        std::min<uintmax_t>(std::filesystem::space(folder_, ignored).available, INT64_MAX / 2));
  }
  return free_bytes_;
}

std::vector<Batch> Ledger::review_buffers(Instant now) {
  return alerts_->review(outboxes_, is_failing() ? 0 : free_bytes(), now);
}

void Ledger::hurry() {
  if (!shelf_) return;
  commit();
  for (const NamedOutbox& named : outboxes_) named.outbox->hurry();
}

bool Ledger::wait_for_outboxes(Duration patience) const {
  const Duration deadline = steady_time() + patience;
  return std::ranges::all_of(
      outboxes_, [&](const NamedOutbox& named) { return named.outbox->wait_until(deadline); });
}

bool Ledger::close() {
  if (!shelf_) return true;
  std::vector<Outbox*> all;
  std::vector<const state::Buffer*> buffers;
  for (const NamedOutbox& named : outboxes_) {
    all.push_back(named.outbox);
    buffers.push_back(named.outbox->buffer());
  }
  close_all(all, exit_patience);
  outboxes_.clear();
  commit();
  bool is_whole = true;
  for (const auto& [name, log] : logs_) {
    if (log.unwritten_bytes() == 0) continue;
    report(fmt::format("{}: its last records could not be saved, and none of them was acknowledged",
                       name));
    is_whole = false;
  }
  for (size_t i = 0; i < all.size(); ++i) {
    if (const int64_t bytes = buffers[i]->confirmed_bytes(); bytes > 0)
      report(fmt::format("{}: {} of records wait for the next start", all[i]->name(),
                         format_size(bytes)));
    if (const int64_t lost = buffers[i]->unwritten_records(); lost > 0) {
      report(fmt::format("{}: {} could not be saved, and none of them was acknowledged",
                         all[i]->name(), count_of(lost, "record")));
      is_whole = false;
    }
  }
  return is_whole;
}

}  // namespace setsuna
