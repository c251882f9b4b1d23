#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "setsuna/base/counters.hpp"
#include "setsuna/base/stop_flag.hpp"
#include "setsuna/formats/format.hpp"
#include "setsuna/net/tcp_server.hpp"

namespace setsuna {

struct InputSettings {
  /// With no server, records come from standard input.
  [[nodiscard]] bool serves() const { return rpc || http; }

  /// The servers heed its columns and offset, and HTTP a format that is named.
  FormatSettings records;

  bool rpc = false;
  Endpoint rpc_endpoint{.port = 10028};

  bool http = false;
  Endpoint http_endpoint{.port = 8080};
  /// With no slash at either end.
  std::string http_context;
  std::optional<std::string> token;
};

/// A source of records, which has a thread to itself.
class Input {
 public:
  virtual ~Input() = default;

  /// Where its records come from.
  [[nodiscard]] virtual std::string name() const = 0;
  /// What to tell the operator as it starts, if anything.
  [[nodiscard]] virtual std::optional<std::string> greeting() const { return std::nullopt; }

  /// Returns at the end of its input or once `stop` is raised, with all that it has acknowledged in
  /// the sink. Throws Error for what ends the run.
  virtual void run(const StopFlag& stop) = 0;
};

/// The inputs that the settings ask for. Servers listen from now on. Throws Error.
std::vector<std::unique_ptr<Input>> make_inputs(const InputSettings& settings, BatchSink& sink,
                                                InputCounters& counters);

}  // namespace setsuna
