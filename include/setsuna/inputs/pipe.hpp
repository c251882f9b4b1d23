#pragma once

#include "setsuna/base/stop_flag.hpp"
#include "setsuna/formats/format.hpp"

namespace setsuna {

/// Reads a pipe, file or terminal until it ends or `stop` is raised, and hands over the records of
/// each read at once. Throws Error if reading fails or the format refuses a record.
void read_pipe(int descriptor, Format& format, BatchSink& sink, const StopFlag& stop);

}  // namespace setsuna
