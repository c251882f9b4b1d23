#pragma once

#include "kinds.hpp"
#include "setsuna/net/tcp_server.hpp"
#include "setsuna/net/udp_server.hpp"

namespace setsuna {

/// An input that listens by TCP, UDP or both.
class ServerInput : public Input {
 public:
  [[nodiscard]] std::vector<Claim> claims() const override;
  void open() override;
  [[nodiscard]] std::string name() const override { return settings_.type + " " + address(); }
  [[nodiscard]] std::optional<std::string> greeting() const override;
  [[nodiscard]] Listeners listeners() const override;
  void run(const StopFlag& stop) override;

 protected:
  struct Protocol {
    /// For people.
    std::string_view name;
    /// None if the settings must give one.
    std::optional<int> port;
    bool tcp = true;
    bool udp = false;
    /// The key that would guard it, if it has one.
    std::string_view guard;
    /// None if it is the same as the other.
    std::optional<int> udp_port;
  };

  /// Throws Error.
  ServerInput(InputSettings settings, std::shared_ptr<Intake> intake, Protocol protocol);

  /// Each connection has a thread.
  virtual void serve(Socket& /*socket*/) {}
  virtual std::unique_ptr<DatagramReader> make_datagram_reader() { return nullptr; }
  /// Where senders reach it.
  [[nodiscard]] virtual std::string location() const { return address(); }

  [[nodiscard]] const std::string& address() const {
    return tcp_ ? tcp_->address() : udp_->address();
  }
  [[nodiscard]] const std::string& udp_address() const { return udp_->address(); }
  [[nodiscard]] const InputSettings& settings() const { return settings_; }
  [[nodiscard]] Intake& intake() const { return *intake_; }

 private:
  void run_udp(const StopFlag& stop);

  InputSettings settings_;
  std::shared_ptr<Intake> intake_;
  Protocol protocol_;
  Endpoint endpoint_;
  std::optional<TlsIdentity> identity_;
  std::optional<TcpServer> tcp_;
  std::optional<UdpServer> udp_;
};

}  // namespace setsuna
