#include "server_input.hpp"

#include <future>

#include "setsuna/base/section.hpp"

namespace setsuna {

ServerInput::ServerInput(InputSettings settings, std::shared_ptr<Intake> intake, Protocol protocol)
    : settings_(std::move(settings)),
      intake_(std::move(intake)),
      protocol_(protocol),
      endpoint_{settings_.host, needed(settings_.port ? settings_.port : protocol.port, "port")} {
  if (settings_.certificate || settings_.private_key) {
    identity_.emplace(needed(settings_.certificate, "cert_path"),
                      needed(settings_.private_key, "private_key_path"));
  }
}

bool Claim::clashes_with(const Claim& other) const {
  const auto covers = [](const std::string& a, const std::string& b) {
    return a == b || a == "::" || (a == "0.0.0.0" && b.find(':') == std::string::npos) ||
           (a == "localhost" && b == "127.0.0.1");
  };
  return what == other.what && (covers(host, other.host) || covers(other.host, host));
}

std::vector<Claim> ServerInput::claims() const {
  std::vector<Claim> ports;
  const auto claim = [&](std::string_view kind, int port) {
    if (port != 0) ports.push_back({fmt::format("{} port {}", kind, port), endpoint_.host});
  };
  if (protocol_.tcp) claim("TCP", endpoint_.port);
  if (protocol_.udp) claim("UDP", protocol_.udp_port.value_or(endpoint_.port));
  return ports;
}

void ServerInput::open() {
  // A free port for TCP is now and then taken for UDP.
  for (int tries_left = endpoint_.port == 0 ? 10 : 0;; --tries_left) {
    try {
      if (protocol_.tcp) tcp_.emplace(endpoint_, identity_);
      if (protocol_.udp)
        udp_.emplace(Endpoint{endpoint_.host,
                              protocol_.udp_port.value_or(tcp_ ? tcp_->port() : endpoint_.port)});
      return;
    } catch (const Error& error) {
      tcp_.reset();
      if (tries_left == 0) throw Error("{}: {}", settings_.place, error.what());
    }
  }
}

std::optional<std::string> ServerInput::greeting() const {
  std::string reach = "anyone who can reach it can send records";
  if (!protocol_.guard.empty()) reach += fmt::format("; {} guards it", protocol_.guard);
  if (settings_.token || !settings_.app_tokens.empty()) reach = "requests need the token";
  if (settings_.shared_key) reach = "senders need the shared key";
  if (address().starts_with("127.") || address().starts_with("[::1]"))
    reach = fmt::format("this machine only; {} opens it to others", settings_.how_to_open);
  return fmt::format("{} listening on {} ({})", protocol_.name, location(), reach);
}

Listeners ServerInput::listeners() const {
  const auto endpoint_of = [](const auto& server) {
    return server ? std::optional(read_endpoint(server->address(), {})) : std::nullopt;
  };
  return {endpoint_of(tcp_), endpoint_of(udp_)};
}

void ServerInput::run(const StopFlag& stop) {
  if (!tcp_) return run_udp(stop);
  std::future<void> beside;
  if (udp_) beside = std::async(std::launch::async, [&] { run_udp(stop); });
  tcp_->run([&](Socket& socket) { serve(socket); }, stop);
  if (udp_) beside.get();
}

void ServerInput::run_udp(const StopFlag& stop) { udp_->run(*make_datagram_reader(), stop); }

}  // namespace setsuna
