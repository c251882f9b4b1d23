#include <array>

#include "read_stream.hpp"
#include "rpc_session.hpp"
#include "server_input.hpp"

namespace setsuna {
namespace {

class RpcInput final : public ServerInput {
 public:
  RpcInput(const InputSettings& settings, const std::shared_ptr<Intake>& intake)
      : ServerInput(settings, intake, {"MessagePack-RPC", 10028}) {}

 private:
  void serve(Socket& socket) override {
    RpcSession session(intake(), socket.peer());
    // Left untouched, it costs an idle connection no memory.
    std::array<char, read_size> buffer;
    while (const size_t size = socket.receive(buffer)) {
      std::string& replies = socket.replies();
      const size_t earlier = replies.size();
      const bool goes_on = session.receive({buffer.data(), size}, wall_time(), replies);
      if (replies.size() > earlier && !intake().deliver({.is_awaited = true}))
        return replies.resize(earlier);
      if (!goes_on) return;
      socket.hold(session.held());
    }
  }
};

}  // namespace

std::unique_ptr<Input> make_rpc_input(const InputSettings& settings,
                                      const std::shared_ptr<Intake>& intake) {
  return std::make_unique<RpcInput>(settings, intake);
}

}  // namespace setsuna
