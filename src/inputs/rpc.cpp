#include <array>

#include "kinds.hpp"
#include "rpc_session.hpp"

namespace setsuna {
namespace {

constexpr size_t read_size = 64 * 1024UL;

class RpcInput final : public Input {
 public:
  RpcInput(const Endpoint& endpoint, std::shared_ptr<Intake> intake)
      : server_(endpoint), intake_(std::move(intake)) {}

  [[nodiscard]] std::string name() const override { return "rpc " + server_.address(); }

  [[nodiscard]] std::optional<std::string> greeting() const override {
    return fmt::format("MessagePack-RPC listening on {} ({})", server_.address(),
                       server_.is_loopback()
                           ? "this machine only; -bindaddr 0.0.0.0 opens it to others"
                           : "anyone who can reach it can send records");
  }

  void run(const StopFlag& stop) override {
    server_.run([&](Socket& socket) { serve(socket); }, stop);
  }

 private:
  void serve(Socket& socket) {
    RpcSession session(*intake_, socket.peer());
    // Left untouched, it costs an idle connection no memory.
    std::array<char, read_size> buffer;
    while (const size_t size = socket.receive(buffer)) {
      if (!session.receive({buffer.data(), size}, wall_time(), socket.replies())) return;
    }
  }

  TcpServer server_;
  std::shared_ptr<Intake> intake_;
};

}  // namespace

std::unique_ptr<Input> make_rpc_input(const InputSettings& settings,
                                      const std::shared_ptr<Intake>& intake) {
  if (!settings.rpc) return nullptr;
  return at_place("-server",
                  [&] { return std::make_unique<RpcInput>(settings.rpc_endpoint, intake); });
}

}  // namespace setsuna
