#include <array>
#include <map>

#include "buffered.hpp"
#include "link.hpp"
#include "setsuna/base/gzip.hpp"
#include "setsuna/base/host.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/formats/msgpack_writer.hpp"

namespace setsuna {
namespace {

constexpr size_t message_size = 1UL << 20;
/// How long a server that has failed is tried last.
constexpr Duration disfavour = std::chrono::seconds(10);

struct Settings : BufferSettings {
  Endpoint server{.host = "", .port = 24224};
  bool is_standby = false;
  bool has_tls = false;
  std::optional<std::string> authorities;
  std::optional<std::string> shared_key;
  std::string own_name = host_name();
  std::optional<std::string> shard_by;
  std::optional<bool> gzip;
};

using Key = Option<Settings>;
using Text = std::string_view;

// clang-format off
constexpr Key host_key{"host", "NAME", "", [](Settings& s, Text name) { s.server.host = parse_text(name); }};
constexpr Key port_key{"port", "N", "", [](Settings& s, Text port) { s.server.port = parse_port(port); }};
constexpr Key shared_key{"shared_key", "SECRET", "", [](Settings& s, Text key) { s.shared_key = parse_text(key); }};
constexpr std::array server_keys{
    host_key, port_key, shared_key,
    Key{"standby", "", "", [](Settings& s, Text on) { s.is_standby = parse_switch(on); }}};
constexpr std::array forward_keys{
    host_key, port_key, shared_key,
    Key{"self_hostname", "NAME", "", [](Settings& s, Text name) { s.own_name = parse_text(name); }},
    Key{"transport", "tcp|tls", "", [](Settings& s, Text name) { s.has_tls = parse_choice(name, {"tcp", "tls"}) == 1; }},
    Key{"ca_path", "FILE", "", [](Settings& s, Text path) { s.authorities = path; }},
    Key{"shard_by", "FIELD", "", [](Settings& s, Text name) { s.shard_by = parse_text(name); }}};
// clang-format on

/// Cuts a parcel into PackedForward messages, the same way each time.
class Packer {
 public:
  Packer(const Parcel& parcel, bool gzips) : parcel_(parcel), gzips_(gzips) {}

  /// Throws Refusal for what a server with our own limits would never take.
  std::vector<ForwardMessage> pack() try {
    const Batch* last = nullptr;
    Entries* entries = nullptr;
    parcel_.for_each([&](const Batch& batch, const Record& record) {
      if (std::exchange(last, &batch) != &batch) entries = &by_tag_[batch.tag];
      writer_.append(entries->bytes, batch.event_time(record.index), record);
      ++entries->count;
      if (entries->bytes.size() >= message_size) end_message(batch.tag, *entries);
    });
    for (auto& [tag, rest] : by_tag_) {
      if (rest.count > 0) end_message(tag, rest);
    }
    return std::move(messages_);
  } catch (const Error& error) {
    throw Refusal("{}", error.what());
  }

 private:
  struct Entries {
    std::string bytes;
    int64_t count = 0;
  };

  void end_message(Text tag, Entries& entries) {
    constexpr size_t envelope = 2048;
    check_tag(tag);
    check_message_size(entries.bytes.size() + envelope);
    if (gzips_) entries.bytes = gzip(entries.bytes);
    auto& [id, out] =
        messages_.emplace_back(ForwardMessage{fmt::format("{}.{}", parcel_.id, messages_.size())});
    out.reserve(entries.bytes.size() + envelope);
    msgpack::start_array(out, 3);
    msgpack::append_text(out, tag);
    msgpack::start_binary(out, entries.bytes.size());
    out += entries.bytes;
    msgpack::start_map(out, 3);
    for (const Text text :
         std::initializer_list<Text>{"chunk", id, "compressed", gzips_ ? "gzip" : "text", "size"})
      msgpack::append_text(out, text);
    msgpack::append_integer(out, std::exchange(entries.count, 0));
    entries.bytes.clear();
  }

  const Parcel& parcel_;
  bool gzips_;
  msgpack::EntryWriter writer_;
  std::map<Text, Entries> by_tag_;
  std::vector<ForwardMessage> messages_;
};

/// Sends to the first of its servers that works.
class ForwardDestination final : public Destination {
 public:
  ForwardDestination(std::span<const Settings> servers, bool gzips) : gzips_(gzips) {
    for (const Settings& each : servers) {
      const auto tls =
          each.has_tls ? std::optional(TcpClient::Tls{each.authorities}) : std::nullopt;
      servers_.push_back({{each.server, tls, each.shared_key, each.own_name}});
      name_ += " " + each.server.text();
    }
  }

  [[nodiscard]] std::string name() const override { return name_; }

  void send(const Parcel& parcel, const StopFlag& stop) override {
    if (parcel_id_ != parcel.id) {
      unsent_ = messages_ = Packer(parcel, gzips_).pack();
      parcel_id_ = parcel.id;
    }
    std::vector<Server*> order;
    for (Server& server : servers_) order.push_back(&server);
    std::stable_partition(order.begin(), order.end(), [now = steady_time()](const Server* server) {
      return server->favoured_from <= now;
    });

    std::vector<std::string> problems;
    for (Server* server : order) {
      try {
        send_to(*server, stop);
        if (!problems.empty())
          failovers_.add(fmt::format("forward: {}; {} takes the records", join(problems, "; "),
                                     server->settings.server.text()));
        messages_.clear();
        parcel_id_.clear();
        return;
      } catch (const Error& error) {
        server->favoured_from = steady_time() + disfavour;
        problems.push_back(servers_.size() > 1
                               ? fmt::format("{}: {}", server->settings.server.text(), error.what())
                               : error.what());
      }
    }
    std::ranges::sort(problems);
    throw Error("{}", join(problems, "; "));
  }

 private:
  struct Server {
    ForwardLink::Settings settings;
    std::unique_ptr<ForwardLink> link;
    Duration favoured_from{};
  };

  void send_to(Server& server, const StopFlag& stop) {
    std::unique_ptr<ForwardLink> link = std::move(server.link);
    if (!link || !link->is_idle()) link = std::make_unique<ForwardLink>(server.settings, stop);
    link->send(unsent_);
    server.link = std::move(link);
  }

  std::string name_ = "forward";
  std::vector<Server> servers_;
  bool gzips_;
  RepeatedFault failovers_{"failovers"};
  /// Of the parcel that has not arrived yet.
  std::string parcel_id_;
  std::vector<ForwardMessage> messages_;
  std::span<const ForwardMessage> unsent_;
};

/// In the order in which they are tried. Each starts with the output's own keys.
std::vector<Settings> read_servers(const Section& keys, const Settings& settings,
                                   Mistakes& mistakes) {
  std::vector<Settings> servers;
  if (!settings.server.host.empty()) servers.push_back(settings);
  for (const Section& section : keys.sections) {
    Settings& server = servers.emplace_back(settings);
    server.server.host.clear();
    read_keys(section, server_keys, server, mistakes);
    if (server.server.host.empty()) mistakes.add(section.place, "this <server> needs the key host");
    if (server.is_standby && settings.shard_by)
      mistakes.add(section.place, "with shard_by a key has one server, so there is no standby");
  }
  if (servers.empty()) throw Error("it needs the key host, or a <server> block");
  std::stable_partition(servers.begin(), servers.end(),
                        [](const Settings& server) { return !server.is_standby; });
  return servers;
}

}  // namespace

OutputParts make_forward_output(const Section& keys, const OutputContext& /*context*/,
                                Mistakes& mistakes) {
  Settings settings;
  settings.chunk_size = 2 << 20;
  read_output_keys(keys, forward_keys, settings, mistakes);
  if (settings.authorities && !settings.has_tls) throw Error("ca_path needs transport tls");
  const std::vector<Settings> servers = read_servers(keys, settings, mistakes);
  const bool gzips = settings.gzip == true;
  if (!settings.shard_by)
    return make_buffered_output(settings, std::make_unique<ForwardDestination>(servers, gzips));

  std::vector<std::unique_ptr<Destination>> shards;
  shards.reserve(servers.size());
  for (const Settings& server : servers)
    shards.push_back(std::make_unique<ForwardDestination>(std::span(&server, 1), gzips));
  return make_sharded_output(settings, std::move(shards), *settings.shard_by);
}

}  // namespace setsuna
