#pragma once

#include <filesystem>
#include <span>

#include "setsuna/base/error.hpp"
#include "setsuna/base/stop_flag.hpp"
#include "setsuna/record/batch.hpp"

namespace setsuna {

/// A chunk, or a run of its records. After a failure or a restart, the same one comes again.
struct Parcel {
  /// Calls `visit(const Batch&, const Record&)` for each record, in order.
  template <typename Visit>
  void for_each(const Visit& visit) const {
    int64_t start = 0;
    for (const Batch& batch : batches) {
      const BatchView view = batch.view();
      const int64_t stop = std::min<int64_t>(view.size(), end - start);
      for (int64_t index = std::max<int64_t>(0, first - start); index < stop; ++index)
        visit(batch, Record{batch.columns, view, static_cast<uint32_t>(index)});
      start += view.size();
    }
  }

  /// No other parcel has it.
  std::string id;
  std::string chunk_id;
  std::span<const Batch> batches;
  /// Its records, by their places in the chunk.
  int64_t first = 0;
  int64_t end = 0;
  /// A file that the destination may write, and that lasts as long as the chunk.
  std::filesystem::path scratch;
  /// What is written for it must outlast a loss of power.
  bool syncs = false;
};

/// The destination will never take this parcel, though it may take some of its records.
class Refusal : public Error {
 public:
  using Error::Error;
};

/// The destination asks for a pause.
class NotNow : public Error {
 public:
  NotNow(const Error& message, Duration wanted) : Error(message), pause(wanted) {}
  Duration pause;
};

/// Where records are delivered. Only one thread sends, and no message may hold a secret.
class Destination {
 public:
  virtual ~Destination() = default;

  /// Its type and where it is. Any thread may ask.
  [[nodiscard]] virtual std::string name() const = 0;
  /// Returns once the records are safe there. Any Error but a Refusal has it tried again. It gives
  /// up soon after `stop` is raised.
  virtual void send(const Parcel& parcel, const StopFlag& stop) = 0;

  /// How often to call `keep_up`, if at all.
  [[nodiscard]] virtual std::optional<Duration> upkeep_interval() const { return std::nullopt; }
  /// Work that is due whether records come or not, on a thread of its own. Throws Error.
  virtual void keep_up(Instant /*now*/, const StopFlag& /*stop*/) const {}
};

}  // namespace setsuna
