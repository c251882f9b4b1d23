#include "message_reader.hpp"
#include "server_input.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

/// A datagram holds one or more lines.
class LinesReader final : public MessageReader {
 public:
  using MessageReader::MessageReader;

  std::string_view take(std::string_view datagram) override {
    while (!datagram.empty()) {
      const std::string_view line = datagram.substr(0, datagram.find('\n'));
      if (!trim(line).empty()) parse(line);
      datagram.remove_prefix(std::min(datagram.size(), line.size() + 1));
    }
    return "";
  }
};

class UdpInput final : public ServerInput {
 public:
  UdpInput(const InputSettings& settings, const std::shared_ptr<Intake>& intake)
      : ServerInput(settings, intake, {.name = "UDP", .port = 5160, .tcp = false, .udp = true}),
        records_(whole_lines_by_default(settings.records)) {
    outline_format(records_);
    refuse_header(records_);
  }

 private:
  std::unique_ptr<DatagramReader> make_datagram_reader() override {
    return std::make_unique<LinesReader>(records_, intake(), "UDP");
  }

  FormatSettings records_;
};

}  // namespace

std::unique_ptr<Input> make_udp_input(const InputSettings& settings,
                                      const std::shared_ptr<Intake>& intake) {
  return std::make_unique<UdpInput>(settings, intake);
}

}  // namespace setsuna
