#include "source.hpp"

#include <absl/cleanup/cleanup.h>
#include <unistd.h>

#include "setsuna/base/hash.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

/// A record is work as well as bytes, and all that is queued must be done before an exit.
constexpr size_t least_record_bytes = 48;
constexpr size_t edit_bytes = 512;

std::string name_for(const std::vector<Claim>& claims, const std::string& otherwise) {
  return claims.empty() ? otherwise : claims.front().what + " " + claims.front().host;
}

}  // namespace

Source::Source(std::vector<InputSettings> settings, InputCounters* counters, state::Store& store,
               const std::string& identity)
    : settings_(std::move(settings)),
      counters_(counters != nullptr ? *counters : notice_.counters().input),
      store_(store),
      kind_(fmt::format("source {} ", settings_.front().type)),
      inputs_(make_inputs(settings_, *this, counters_)),
      notebook_(store, fmt::format("{}{:016x}", kind_, stable_hash(name_for(claims(), identity)))) {
}

std::vector<Claim> Source::claims() const {
  std::vector<Claim> all;
  for (const auto& input : inputs_) std::ranges::move(input->claims(), std::back_inserter(all));
  return all;
}

std::string Source::name() const {
  std::vector<std::string> names;
  names.reserve(inputs_.size());
  for (const auto& input : inputs_) names.push_back(input->name());
  return join(names, ", ");
}

void Source::open() {
  if (is_open_) return;
  for (const auto& input : inputs_) input->open();
  is_open_ = true;
}

void Source::inherit_notes() {
  if (!notebook_.read().empty()) return;
  for (const std::string& owner : store_.unclaimed()) {
    if (!owner.starts_with(kind_)) continue;
    for (const auto& [key, note] : state::Notebook(store_, owner).read()) notebook_.put(key, note);
  }
}

void Source::start(Inbox& inbox) {
  if (!threads_.empty()) return;
  inbox_ = &inbox;
  inherit_notes();
  for (const auto& input : inputs_) input->resume(notebook_);
  running_ = inputs_.size();
  for (const auto& input : inputs_) {
    // On stderr even with an error log, as a free port is learned from it.
    if (const auto greeting = input->greeting())
      write_all(STDERR_FILENO, fmt::format("setsuna: {}\n", *greeting));
    threads_.push_back(std::async(std::launch::async, [this, &input] {
      const absl::Cleanup ended = [this] {
        stop();
        --running_;
        inbox_->nudge();
      };
      input->run(*stop_);
    }));
  }
}

std::optional<std::string> Source::take_failure() {
  try {
    for (auto& thread : threads_) {
      if (thread.valid()) thread.get();
    }
  } catch (const std::exception& error) {
    return error.what();
  }
  return std::nullopt;
}

void Source::wait() const {
  for (const auto& thread : threads_) {
    if (thread.valid()) thread.wait();
  }
}

void Source::renew() {
  threads_.clear();
  inputs_ = make_inputs(settings_, *this, counters_);
  is_open_ = false;
  stop_ = std::make_unique<StopFlag>();
}

bool Source::deliver(Delivery delivery) {
  const bool waits = delivery.is_awaited && is_durable_;
  if (!waits && delivery.batches.empty() && delivery.edits.empty()) return true;
  size_t bytes = sizeof(Arrival) + delivery.edits.size() * edit_bytes;
  int64_t records = 0;
  for (const Batch& batch : delivery.batches) {
    bytes += sizeof batch + std::max(batch.bytes.size(), batch.view().size() * least_record_bytes);
    if (!batch.is_bad) records += batch.view().size();
  }
  Arrival arrival{this, std::move(delivery), inbox_->time_full()};
  std::future<void> receipt;
  if (waits) receipt = arrival.receipt.emplace().get_future();
  if (!inbox_->push(std::move(arrival), bytes)) return false;
  counters_.accepted.add(records);
  try {
    if (waits) receipt.get();
    return true;
  } catch (const std::future_error&) {
    return false;
  }
}

}  // namespace setsuna
