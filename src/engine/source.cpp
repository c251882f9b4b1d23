#include "source.hpp"

#include <absl/cleanup/cleanup.h>
#include <unistd.h>

#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

/// A record is work as well as bytes, and all that is queued must be done before an exit.
constexpr size_t least_record_bytes = 48;

}  // namespace

Source::Source(std::vector<InputSettings> settings, InputCounters* counters)
    : settings_(std::move(settings)),
      counters_(counters != nullptr ? *counters : notice_.counters().input),
      inputs_(make_inputs(settings_, *this, counters_)) {}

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

void Source::start(Inbox& inbox) {
  if (!threads_.empty()) return;
  inbox_ = &inbox;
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

bool Source::accept(Batch batch) {
  const uint32_t records = batch.view().size();
  const bool counts = !batch.is_bad;
  const size_t bytes = sizeof batch + std::max(batch.bytes.size(), records * least_record_bytes);
  if (!inbox_->push({this, std::move(batch), inbox_->time_full()}, bytes)) return false;
  if (counts) counters_.accepted.add(records);
  return true;
}

}  // namespace setsuna
