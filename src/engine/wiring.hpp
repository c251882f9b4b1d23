#pragma once

#include <deque>
#include <list>
#include <map>
#include <memory>

#include "buffer_shelf.hpp"
#include "ruled_stream.hpp"
#include "setsuna/outputs/outputs.hpp"
#include "setsuna/routing/bus.hpp"
#include "source.hpp"
#include "standing_rollup.hpp"

namespace setsuna {

/// The parts that a pipeline describes, joined up. Making one changes nothing, so a reload can make
/// the next beside the one that runs, and shares with it the parts that are the same.
struct Wiring {
  struct Entrance {
    std::shared_ptr<Source> source;
    std::string fingerprint;
    Bus* own_blocks;
    Bus* then;
  };

  struct KnownStream {
    std::shared_ptr<Stream> stream;
    Stream::Use use;
    /// The rules whose queries read it, or whose records it holds.
    std::vector<StandingRule*> readers;
  };

  /// By upper-case name.
  std::map<std::string, KnownStream> streams;
  // By fingerprint.
  std::map<std::string, std::shared_ptr<StandingRule>> rules;
  std::multimap<std::string, std::shared_ptr<Filter>> filters;
  std::multimap<std::string, std::shared_ptr<OutputParts>> outputs;

  std::vector<std::shared_ptr<StandingRollup>> rollups;
  std::vector<NamedOutbox> outboxes;
  archive::Archives archives;
  std::list<RuledStream> ruled_streams;
  std::deque<Bus> buses;
  Bus* top = nullptr;
  Bus* errors = nullptr;
  std::vector<Entrance> entrances;
};

/// What a wiring is made with.
struct WiringContext {
  Printer& printer;
  /// As it started.
  const ProcessSettings& process;
  const Pace& pace;
  state::Store& store;
  RuledStream::Surroundings surroundings;
  /// Whether a query may name another process's stream.
  bool shares;
  /// The one that runs, or null.
  const Wiring* present;
};

/// It notes what is wrong and goes on. The result must not run then.
std::unique_ptr<Wiring> wire(const Pipeline& pipeline, const WiringContext& context,
                             Mistakes& mistakes);

}  // namespace setsuna
