#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "setsuna/base/clock.hpp"
#include "setsuna/record/batch.hpp"

namespace setsuna {

/// Turns one source's bytes into batches. The records are the same however the bytes are cut, and
/// each call hands its whole records to the sink before it returns or throws.
class Format {
 public:
  enum class Ending {
    /// The source ended: an unfinished line is its last.
    complete,
    /// We stopped reading: an unfinished line is only part of one.
    interrupted
  };

  virtual ~Format() = default;

  /// Throws Error at a record that ends the run.
  virtual void read(std::string_view bytes, Instant now, BatchSink& sink) = 0;

  /// How long a silence would end the record that is being collected, if there is one.
  [[nodiscard]] virtual std::optional<Duration> awaited_pause() const = 0;
  virtual void pause(Instant now, BatchSink& sink) = 0;

  /// Also reports what was skipped.
  virtual void end(Ending ending, Instant now, BatchSink& sink) = 0;
};

}  // namespace setsuna
