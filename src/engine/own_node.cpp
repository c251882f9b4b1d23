#include "own_node.hpp"

#include "setsuna/base/host.hpp"
#include "setsuna/base/random_id.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/zone.hpp"
#include "wiring.hpp"

namespace setsuna {
namespace {

/// Zones have many names, so they are told apart by what their clocks show in winter and in summer.
std::string calendar_of(const RollupSettings& settings) {
  const absl::TimeZone zone = find_zone_or_local(settings.time.zone);
  const auto offset_in = [&](int month) {
    const absl::CivilDay day(absl::ToCivilYear(absl::Now(), absl::UTCTimeZone()).year(), month);
    return absl::FormatTime("%Ez", absl::FromCivil(day, absl::UTCTimeZone()), zone);
  };
  return offset_in(1) == offset_in(7) ? offset_in(1) : offset_in(1) + "/" + offset_in(7);
}

}  // namespace

NodeId::NodeId(state::Store& store)
    : notebook_(store, "cluster"),
      text_(notebook_.find("id").value_or(state::Note{random_id()}).at(0)) {
  notebook_.put("id", {text_});
}

cluster::Node describe_node(const Wiring& wiring, const ProcessSettings& process,
                            std::optional<Endpoint> admin, Instant started) {
  const std::optional<std::string> given =
      process.cluster ? process.cluster->address : std::nullopt;
  const auto reached_by = [&](const std::string& bound) {
    return given.value_or(is_one_of(bound, {"0.0.0.0", "::"}) ? host_name() : bound);
  };
  cluster::Node node{
      .host = given.value_or(host_name()), .started = started, .admin = std::move(admin)};
  if (node.admin) node.admin->host = reached_by(node.admin->host);
  for (const Wiring::Entrance& entrance : wiring.entrances) {
    const auto& [tcp, udp] = entrance.source->listeners();
    if (entrance.source->type() == "alisa")
      node.workers.push_back({reached_by(tcp->host), udp->port, tcp->port});
  }
  for (const auto& each : wiring.rollups)
    node.calendars[lower_ascii(each->rollup.settings().name)] =
        calendar_of(each->rollup.settings());
  return node;
}

}  // namespace setsuna
