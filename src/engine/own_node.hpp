#pragma once

#include "setsuna/cluster/node.hpp"
#include "setsuna/engine/pipeline.hpp"
#include "setsuna/state/store.hpp"

namespace setsuna {

struct Wiring;

/// The id of a daemon in a cluster, which stays with its state.
class NodeId {
 public:
  /// Throws Error.
  explicit NodeId(state::Store& store);
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  state::Notebook notebook_;
  std::string text_;
};

/// This process as others would reach it, but for its id and its counts. Its sources are open.
cluster::Node describe_node(const Wiring& wiring, const ProcessSettings& process,
                            std::optional<Endpoint> admin, Instant started);

}  // namespace setsuna
