#include "roster.hpp"

#include "scripts.hpp"
#include "setsuna/base/json_document.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna::cluster {
namespace {

Json to_json(const Node& node) {
  Json json{{"host", node.host},
            {"started", json_of(node.started)},
            {"workers", Json::array()},
            {"calendars", node.calendars},
            {"records", node.records}};
  if (node.admin) json["admin"] = {node.admin->host, node.admin->port};
  for (const auto& [address, udp_port, http_port] : node.workers)
    json["workers"].push_back({address, udp_port, http_port});
  return json;
}

Node from_json(const Heartbeat::Node& heard) {
  const Json json = Json::parse(heard.text);
  Node node{.id = heard.id,
            .host = json.at("host"),
            .started = Instant(Duration(json.at("started").get<int64_t>())),
            .calendars = json.at("calendars"),
            .records = json.at("records"),
            .silence = heard.silence};
  if (json.contains("admin")) node.admin = {json["admin"].at(0), json["admin"].at(1)};
  for (const Json& worker : json.at("workers"))
    node.workers.push_back({worker.at(0), worker.at(1), worker.at(2)});
  return node;
}

}  // namespace

bool Roster::beat(Redis& redis, const Node& self) {
  Json json = to_json(self);
  json["run"] = run_;
  json["beat"] = ++beats_;
  const std::string text = text_of(json);
  const Heartbeat heartbeat = cluster::beat(redis, id_ = self.id, text);

  std::vector<Node> others;
  for (const Heartbeat::Node& heard : heartbeat.nodes) {
    if (heard.id != self.id) others.push_back(from_json(heard));
  }
  compare_calendars(self, others);
  {
    const std::lock_guard lock(mutex_);
    others_ = std::move(others);
    heard_at_ = steady_time();
  }

  const std::string before = std::exchange(last_text_, text);
  if (before.empty() || heartbeat.last_text == before) return true;
  // A Redis that comes back stale may have one of an earlier run, but only once.
  const bool is_foreign =
      !heartbeat.last_text.empty() && heartbeat.last_text.find(run_) == std::string::npos;
  if (!is_foreign || std::exchange(last_foreign_beat_, beats_) < beats_ - 3) return false;
  twins_.add(
      "another node runs on a copy of this one's state folder, so one's totals hide the "
      "other's\n  stop the copy, and give it an empty state_dir");
  return true;
}

void Roster::compare_calendars(const Node& self, const std::vector<Node>& others) {
  for (const Node& other : others) {
    for (const auto& [rollup, calendar] : other.calendars) {
      const auto own = self.calendars.find(rollup);
      if (own == self.calendars.end() || own->second == calendar) continue;
      return disagreements_.fail(fmt::format(
          "rollup {} has the time zone {} here, and {} on {}, so their periods may not add up\n  "
          "give it the same timezone on all nodes",
          rollup, own->second, excerpt(calendar), excerpt(other.host)));
    }
  }
  disagreements_.succeed("all nodes have the same time zones again");
}

void Roster::leave(Redis& redis) const { cluster::leave(redis, id_); }

std::vector<Node> Roster::others() const {
  const std::lock_guard lock(mutex_);
  std::vector<Node> nodes = others_;
  for (Node& node : nodes) node.silence += steady_time() - heard_at_;
  std::erase_if(nodes, [](const Node& node) { return node.silence > longest_silence; });
  return nodes;
}

}  // namespace setsuna::cluster
