#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "setsuna/base/counters.hpp"
#include "setsuna/formats/settings.hpp"

namespace setsuna {

/// Turns one source's bytes into batches. The records are the same however the bytes are cut, and
/// each call hands its whole records to the sink before it returns or throws.
class Format {
 public:
  using Wait = std::chrono::microseconds;

  enum class Ending {
    /// The source ended: an unfinished line is its last.
    complete,
    /// We stopped reading: an unfinished line is only part of one.
    interrupted
  };

  virtual ~Format() = default;

  /// Throws Error at a record that ends the run.
  virtual void read(std::string_view bytes, Instant now, BatchSink& sink) = 0;

  /// How much longer it can wait for bytes before it has records to give, if it holds any back.
  [[nodiscard]] virtual std::optional<Wait> patience() const = 0;
  /// How many of the last whole lines belong to a record that it has not given yet.
  [[nodiscard]] virtual int64_t held_lines() const { return 0; }
  /// The memory that it keeps for that record.
  [[nodiscard]] virtual size_t held_bytes() const { return 0; }

  /// The source has been silent for this long since the last call.
  virtual void waited(Wait silence, Instant now, BatchSink& sink) = 0;

  /// Also reports what was skipped.
  virtual void end(Ending ending, Instant now, BatchSink& sink) = 0;
};

/// Throws Error if the settings are wrong, or do not go together.
std::unique_ptr<Format> make_format(const FormatSettings& settings, InputCounters& counters);

/// Of the first lines of a text: the header that one needs who starts to read further on, if any.
std::string_view headings_in(std::string_view start, const FormatSettings& settings);

/// How a format's columns come to be known.
enum class Keys {
  /// At the start, or with the first record.
  fixed,
  /// A later header may bring more.
  by_table,
  /// Each record has its own.
  free
};

struct FormatOutline {
  Keys keys;
  /// Those that are known before there is input.
  Columns columns;
  /// It turns sizes such as `782M` into plain numbers.
  bool scales_sizes;
};

/// Throws as `make_format` does.
FormatOutline outline_format(const FormatSettings& settings);

}  // namespace setsuna
