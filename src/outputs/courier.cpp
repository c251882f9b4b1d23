#include "courier.hpp"

#include "record_text.hpp"
#include "setsuna/base/files.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/state/folder.hpp"

namespace setsuna {
namespace {

using namespace std::chrono_literals;
using Reading = state::Buffer::Reading;

constexpr Duration first_back_off = 100ms;
constexpr Duration longest_asked_pause = 1h;

/// A refused run is sent again in halves, so that a bad record does not cost its neighbours. That
/// ends after this many splits in a row, to spare a destination that refuses everything.
constexpr int most_splits = 200;

}  // namespace

Courier::Courier(state::Buffer& buffer, Destination& destination, const BufferSettings& settings,
                 Outbox::Surroundings surroundings, OutputCounters& counters)
    : buffer_(buffer),
      destination_(destination),
      settings_(settings),
      surroundings_(std::move(surroundings)),
      counters_(counters),
      thread_(std::async(std::launch::async, &Courier::work, this)) {
  if (const auto interval = destination.upkeep_interval())
    upkeep_ = std::async(std::launch::async, &Courier::keep_up, this, *interval);
}

Courier::~Courier() {
  hurry_.raise();
  stop_.raise();
  buffer_.set_reading(Reading::has_stopped);
  thread_.wait();
  refusals_.summarize();
}

void Courier::hurry() {
  hurry_.raise();
  buffer_.set_reading(Reading::hurries);
}

bool Courier::wait_until(Duration deadline) const {
  return thread_.wait_for(deadline - steady_time()) == std::future_status::ready;
}

void Courier::work() {
  while (const auto chunk = buffer_.take(settings_.flush_interval)) {
    try {
      deliver(*chunk);
    } catch (const std::exception& failure) {
      buffer_.give_back();
      if (pause_after(failure)) continue;
      return;
    }
    buffer_.remove();
    trip_ = {};
    counters_.waiting_bytes.set(buffer_.confirmed_bytes());
  }
}

void Courier::keep_up(Duration interval) const {
  Outages outages("failures of upkeep");
  do {
    try {
      destination_.keep_up(wall_time(), stop_);
      outages.succeed(name_ + " is kept up again");
    } catch (const std::exception& failure) {
      if (!stop_.is_raised())
        outages.fail(fmt::format("{}: its upkeep has failed: {}", name_, failure.what()));
    }
  } while (!stop_.is_raised(interval));
}

bool Courier::pause_after(const std::exception& failure) {
  if (stop_.is_raised()) return false;
  counters_.retries.add();
  counters_.is_failing.set(1);
  outages_.fail(
      fmt::format("{}: {}; its records wait, and it is tried again", name_, failure.what()));
  if (hurry_.is_raised()) return false;

  back_off_ = std::min(std::max(2 * back_off_, first_back_off), settings_.longest_back_off);
  const auto* const asked = dynamic_cast<const NotNow*>(&failure);
  if (asked == nullptr || asked->pause <= Duration()) {
    static_cast<void>(hurry_.is_raised(back_off_));
    return true;
  }
  return !hurry_.is_raised(std::max(back_off_, std::min(asked->pause, longest_asked_pause)));
}

void Courier::deliver(const state::Buffer::Chunk& chunk) {
  if (trip_.chunk_id != chunk.id) start_trip(chunk);
  while (!trip_.runs.empty()) {
    if (stop_.is_raised()) throw Error("setsuna is ending");
    send_next_run(chunk);
    back_off_ = {};
    counters_.is_failing.set(0);
    outages_.succeed(name_ + " takes records again");
  }
  if (trip_.refused_records > 0) set_aside();
}

void Courier::start_trip(const state::Buffer::Chunk& chunk) {
  state::Unframed content = state::Buffer::read(chunk);
  if (content.damaged > 0) {
    refusals_.add(fmt::format(
        "{}: {} of {} cannot be read, as after a loss of power; the rest is sent", name_,
        count_of(static_cast<int64_t>(content.damaged), "byte"), chunk.path.native()));
  }
  const int64_t records = content.records();
  trip_ = {chunk.id, std::move(content), records};
  if (records > 0) trip_.runs.emplace_back(0, records);
}

void Courier::send_next_run(const state::Buffer::Chunk& chunk) {
  const auto [first, end] = trip_.runs.back();
  const Parcel parcel{
      end - first == trip_.records ? chunk.id : fmt::format("{}-{}-{}", chunk.id, first, end),
      chunk.id,
      trip_.content.batches,
      first,
      end,
      chunk.scratch,
      surroundings_.syncs};
  try {
    destination_.send(parcel, stop_);
    counters_.sent.add(end - first);
    trip_.splits = 0;
    trip_.runs.pop_back();
  } catch (const Refusal& refusal) {
    trip_.runs.pop_back();
    if (end - first > 1 && trip_.splits++ < most_splits) {
      trip_.runs.emplace_back((first + end) / 2, end);
      trip_.runs.emplace_back(first, (first + end) / 2);
      return;
    }
    trip_.refused += RecordText({.form = TextSettings::Form::fluentd}).of(parcel);
    trip_.refused_records += end - first;
    if (trip_.cause.empty() || end - first > 1)
      trip_.cause = fmt::format(
          "{}{}", refusal.what(),
          end - first > 1 ? "\n  it has refused so many in a row that not all were tried alone"
                          : "");
  }
}

void Courier::set_aside() {
  const std::filesystem::path path =
      surroundings_.refused /
      fmt::format("{}.{}.log", buffer_.folder().filename().native(), trip_.chunk_id);
  state::make_private_folder(surroundings_.refused);
  write_private_file(path, trip_.refused, surroundings_.syncs);
  counters_.set_aside.add(trip_.refused_records);
  refusals_.add(fmt::format("{} refuses {} for good: {}\n  set aside in {}", name_,
                            count_of(trip_.refused_records, "record"), trip_.cause, path.native()));
}

}  // namespace setsuna
