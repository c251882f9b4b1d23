#pragma once

#include <functional>

#include "setsuna/base/stop_flag.hpp"
#include "setsuna/formats/format.hpp"

namespace setsuna {

/// What a pipe holds, and about the most text that a batch with narrow offsets takes.
constexpr size_t read_size = 64 * 1024UL;

/// How long to wait for bytes before a format has records to give, as `poll` wants it.
int timeout_for(const Format& format);

/// Reads a pipe or a file to its end, or until `stop` is raised, and hands over the records of each
/// read at once. Once the writer has `ended`, the end is where the pipe is empty. Throws Error.
void read_stream(int descriptor, Format& format, BatchSink& sink, const StopFlag& stop,
                 const StopFlag* ended = nullptr);

}  // namespace setsuna
