#include "setsuna/outputs/outbox.hpp"

#include "courier.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {

Outbox::Outbox(BufferSettings settings, std::unique_ptr<Destination> destination)
    : settings_(std::move(settings)), destination_(std::move(destination)) {
  // So that the limit is kept, and the oldest are dropped, in small steps.
  settings_.chunk_size = std::clamp<int64_t>(settings_.limit / 8, 1, settings_.chunk_size);
}

Outbox::~Outbox() { close({}); }

std::string Outbox::name() const { return destination_->name(); }

void Outbox::open(state::Buffer& buffer, const Surroundings& surroundings) {
  buffer_ = &buffer;
  buffer.set_chunk_size(static_cast<size_t>(settings_.chunk_size));
  buffer.set_reading(state::Buffer::Reading::waits);
  courier_ = std::make_unique<Courier>(buffer, *destination_, settings_, surroundings,
                                       notice_.counters().output);
}

void Outbox::add(const Batch& batch) {
  if (buffer_ != nullptr) buffer_->add(batch);
}

bool Outbox::is_full() const {
  return buffer_ != nullptr && !settings_.drops_oldest && buffer_->bytes() >= settings_.limit;
}

void Outbox::make_room(bool disk_is_full) {
  OutputCounters& counters = notice_.counters().output;
  while (settings_.drops_oldest &&
         (std::exchange(disk_is_full, false) || buffer_->bytes() > settings_.limit)) {
    const std::optional<int64_t> records = buffer_->drop_oldest();
    if (!records) break;
    counters.dropped.add(*records);
    drops_.add(fmt::format("{}: its buffer is full, so the oldest {} had to go", name(),
                           count_of(*records, "record")));
  }
  counters.waiting_bytes.set(buffer_->confirmed_bytes());
}

void Outbox::hurry() {
  if (courier_) courier_->hurry();
}

bool Outbox::wait_until(Duration deadline) const {
  return !courier_ || courier_->wait_until(deadline);
}

void Outbox::close(Duration deadline) {
  if (!courier_) return;
  static_cast<void>(wait_until(deadline));
  courier_.reset();
  buffer_ = nullptr;
  drops_.summarize();
}

}  // namespace setsuna
