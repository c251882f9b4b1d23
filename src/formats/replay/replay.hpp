#pragma once

#include "records.hpp"
#include "setsuna/formats/format.hpp"

namespace setsuna {

/// Gives the records of another format the times that one of their columns holds, and puts them in
/// that order. Throws Error for bad settings.
std::unique_ptr<Format> make_replay(std::unique_ptr<Format> inner, const ReplaySettings& settings,
                                    Keys keys, std::shared_ptr<BadRecords> bad);

}  // namespace setsuna
