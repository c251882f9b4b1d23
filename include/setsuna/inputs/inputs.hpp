#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "setsuna/base/counters.hpp"
#include "setsuna/base/stop_flag.hpp"
#include "setsuna/formats/format.hpp"
#include "setsuna/net/endpoint.hpp"
#include "setsuna/state/store.hpp"

namespace setsuna {

/// Each type of input heeds some of these.
struct InputSettings {
  std::string type = "stdin";
  /// Where the user wrote it, for messages.
  std::string place;
  /// Its records may differ in their columns, and are told apart by their tags. A bad one is passed
  /// on as such.
  bool is_routed = false;
  /// If it is not given, the type.
  std::optional<std::string> tag;
  FormatSettings records;

  // Servers.
  std::string host = Endpoint().host;
  /// If it is not given, the type's own.
  std::optional<int> port;
  /// What the user would write to listen on every address.
  std::string how_to_open = "bind 0.0.0.0";
  std::optional<std::string> certificate;
  std::optional<std::string> private_key;
  /// With no slash at either end.
  std::string http_context;
  std::optional<std::string> token;
  std::optional<std::string> shared_key;
  std::optional<std::string> own_name;
  bool tcp = true;
  bool udp = true;

  // alisa, whose `port` is that of HTTP.
  std::optional<int> udp_port;
  std::map<std::string, std::string> app_tokens;

  // exec.
  std::optional<std::string> command;
  std::optional<Duration> interval;

  // tail.
  std::vector<std::string> paths;
  std::vector<std::string> excluded_paths;
  bool from_head = false;
};

/// Records, and what their input wants to know after a restart. All of it is saved, or none.
struct Delivery {
  std::vector<Batch> batches;
  state::Edits edits;
  /// Its sender is about to be told that this, and all before it, has been taken.
  bool is_awaited = false;
};

/// Where inputs put their records. Any thread may use it.
class InputSink {
 public:
  virtual ~InputSink() = default;
  /// Whether anything that follows from records outlasts the process.
  [[nodiscard]] virtual bool is_durable() const = 0;
  /// Waits while the receiver is behind, and for an awaited one until it is safe. Returns whether
  /// it has been taken.
  virtual bool deliver(Delivery delivery) = 0;
};

/// Something that only one input can have.
struct Claim {
  /// As far as that shows without asking the system.
  [[nodiscard]] bool clashes_with(const Claim& other) const;

  /// Such as `TCP port 80`.
  std::string what;
  std::string host;
};

struct Listeners {
  std::optional<Endpoint> tcp;
  std::optional<Endpoint> udp;
};

/// A source of records, which has a thread to itself.
class Input {
 public:
  virtual ~Input() = default;

  [[nodiscard]] virtual std::vector<Claim> claims() const { return {}; }
  /// Until this it has touched nothing outside. A server listens from now on. Throws Error.
  virtual void open() {}

  /// Before it runs, and after any input that it replaces has ended: finds where that left off.
  virtual void resume(const state::Notebook& /*notebook*/) {}
  /// Where its records come from.
  [[nodiscard]] virtual std::string name() const = 0;
  /// It is open.
  [[nodiscard]] virtual Listeners listeners() const { return {}; }
  /// What to tell the operator as it starts, if anything.
  [[nodiscard]] virtual std::optional<std::string> greeting() const { return std::nullopt; }

  /// Returns at the end of its input or once `stop` is raised, with all that it has acknowledged in
  /// the sink. Throws Error for what ends it.
  virtual void run(const StopFlag& stop) = 0;
};

/// Inputs that feed one sink as one source: they share its first columns and its offset. Throws
/// Error.
std::vector<std::unique_ptr<Input>> make_inputs(const std::vector<InputSettings>& settings,
                                                InputSink& sink, InputCounters& counters);

/// The keys of a configuration file that a type of input takes. Throws Error if there is no such
/// type.
std::vector<std::string> keys_of_input(std::string_view type);

}  // namespace setsuna
