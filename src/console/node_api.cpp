#include "node_api.hpp"

namespace setsuna {
namespace {

std::vector<cluster::Node> all_nodes(const Exhibit& exhibit) {
  std::vector<cluster::Node> nodes{exhibit.describe_node()};
  if (exhibit.cluster != nullptr)
    std::ranges::move(exhibit.cluster->view().nodes, std::back_inserter(nodes));
  std::ranges::sort(nodes.begin() + 1, nodes.end(), {},
                    [](const cluster::Node& node) { return std::tie(node.host, node.id); });
  return nodes;
}

void add_workers(const cluster::Node& node, Json& list) {
  for (const auto& [address, udp_port, http_port] : node.workers) {
    list.push_back({{"address", address},
                    {"udpPort", std::to_string(udp_port)},
                    {"httpPort", std::to_string(http_port)}});
  }
}

}  // namespace

Json list_workers(const Exhibit& exhibit) {
  Json list = Json::array();
  for (const cluster::Node& node : all_nodes(exhibit)) add_workers(node, list);
  return list;
}

Json list_nodes(const Exhibit& exhibit) {
  Json list = Json::array();
  for (const cluster::Node& node : all_nodes(exhibit)) {
    Json& entry = list.emplace_back(Json{{"id", node.id},
                                         {"host", node.host},
                                         {"started", json_of(node.started)},
                                         {"silence", node.silence.count()},
                                         {"records", node.records},
                                         {"admin", node.admin ? Json(node.admin->text()) : Json()},
                                         {"workers", Json::array()}});
    add_workers(node, entry["workers"]);
  }
  return list;
}

}  // namespace setsuna
