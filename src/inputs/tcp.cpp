#include <array>

#include "read_stream.hpp"
#include "server_input.hpp"

namespace setsuna {
namespace {

/// Each connection is a text in the format.
class TcpInput final : public ServerInput {
 public:
  TcpInput(const InputSettings& settings, const std::shared_ptr<Intake>& intake)
      : ServerInput(settings, intake, {"TCP", 5170}),
        records_(whole_lines_by_default(settings.records)) {
    outline_format(records_);
  }

 private:
  void serve(Socket& socket) override {
    const auto format = intake().make_format(records_, socket.peer());
    std::array<char, read_size> buffer;
    while (true) {
      socket.hold(format->held_bytes());
      if (const int timeout = timeout_for(*format);
          timeout >= 0 && !socket.has_bytes_within(timeout)) {
        format->waited(Duration(timeout), wall_time(), intake());
        continue;
      }
      const size_t size = socket.receive(buffer);
      if (size == 0) break;
      format->read({buffer.data(), size}, wall_time(), intake());
    }
    format->end(socket.is_interrupted() ? Format::Ending::interrupted : Format::Ending::complete,
                wall_time(), intake());
  }

  FormatSettings records_;
};

}  // namespace

std::unique_ptr<Input> make_tcp_input(const InputSettings& settings,
                                      const std::shared_ptr<Intake>& intake) {
  return std::make_unique<TcpInput>(settings, intake);
}

}  // namespace setsuna
