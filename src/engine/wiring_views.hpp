#pragma once

#include "wiring.hpp"

/// What people are shown of a wiring.
namespace setsuna {

/// Each window's length, and how each query will run.
std::string explain(const Wiring& wiring, bool in_daemon);

/// Something that has a card, or would have one in a shared database.
struct CardedPart {
  share::OwnBoard& board;
  share::Profile profile;
  /// Null for a stream, which shows itself.
  share::Notice* notice = nullptr;
  const StandingRule* rule = nullptr;
};

/// `process` has what their profiles have in common, and a daemon's file. `own` is the process's
/// notice.
std::vector<CardedPart> carded_parts(const Wiring& wiring, const share::Profile& process,
                                     share::Notice& own);

/// Those that it writes, and that are not in the shared database.
std::vector<PinnedRows> pin_private_streams(const Wiring& wiring);

}  // namespace setsuna
