#include <array>
#include <charconv>
#include <map>

#include "message_reader.hpp"
#include "read_stream.hpp"
#include "server_input.hpp"
#include "setsuna/base/spare_room.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/batch_editor.hpp"

namespace setsuna {
namespace {

constexpr std::array facilities{"kern",   "user",   "mail",   "daemon", "auth",     "syslog",
                                "lpr",    "news",   "uucp",   "cron",   "authpriv", "ftp",
                                "ntp",    "audit",  "alert",  "at",     "local0",   "local1",
                                "local2", "local3", "local4", "local5", "local6",   "local7"};
constexpr std::array severities{"emerg", "alert", "crit", "err", "warn", "notice", "info", "debug"};

/// Tags each record `TAG.facility.severity`.
class SyslogReader final : public MessageReader {
 public:
  SyslogReader(Intake& intake, std::string origin)
      : MessageReader({.name = "syslog"}, intake, std::move(origin)) {}

  std::string_view take(std::string_view message) override {
    while (message.ends_with('\0')) message.remove_suffix(1);
    parse(message);
    return "";
  }

 private:
  void deliver(Batch batch) override {
    const auto number = [&](uint32_t index, size_t column, int64_t otherwise) {
      const Value value = batch.view().field(index, column).value();
      return static_cast<size_t>(value.is_null() ? otherwise : value.integer());
    };
    const size_t facility = place_of(*batch.columns, "facility");
    const size_t severity = place_of(*batch.columns, "severity");
    std::map<std::pair<size_t, size_t>, std::vector<uint32_t>> by_priority;
    // With no priority it is user.notice, as RFC 3164 says.
    for (uint32_t index = 0; index < batch.view().size(); ++index)
      by_priority[{number(index, facility, 1), number(index, severity, 5)}].push_back(index);
    for (const auto& [priority, indexes] : by_priority) {
      Batch part = editor_.select(batch, indexes);
      part.tag = fmt::format("{}.{}.{}", intake().tag(), facilities[priority.first],
                             severities[priority.second]);
      intake().accept(std::move(part));
    }
  }

  BatchEditor editor_;
};

/// Python ends each message with a zero.
constexpr std::string_view frame_ends("\n\0", 2);

/// Takes the first message off a stream, if it is whole. Its length comes before it, or a line end
/// after it (RFC 6587). `searched` bytes are known to have no line end.
std::optional<std::string_view> take_frame(std::string_view& bytes, size_t searched) {
  uint64_t length = 0;
  const char* const end = bytes.data() + bytes.size();
  const auto [stop, problem] = std::from_chars(bytes.data(), end, length);
  const std::string_view rest(stop, end);
  if (problem == std::errc() && (rest.empty() || rest == " ")) return std::nullopt;
  const bool is_counted = problem == std::errc() && rest.starts_with(" <");
  const size_t start = is_counted ? bytes.size() - rest.size() + 1 : 0;
  if (!is_counted) length = searched + find_any(bytes.substr(searched), frame_ends) + 1;
  check_message_size(length);
  if (start + length > bytes.size()) return std::nullopt;
  return std::exchange(bytes, bytes.substr(start + length)).substr(start, length);
}

class SyslogInput final : public ServerInput {
 public:
  SyslogInput(const InputSettings& settings, const std::shared_ptr<Intake>& intake)
      : ServerInput(settings, intake, {"syslog", 5140, settings.tcp, settings.udp}) {}

 private:
  std::unique_ptr<DatagramReader> make_datagram_reader() override {
    return std::make_unique<SyslogReader>(intake(), "UDP");
  }

  void serve(Socket& socket) override {
    SyslogReader reader(intake(), socket.peer());
    std::array<char, read_size> buffer;
    std::string pending;
    try {
      while (const size_t size = socket.receive(buffer)) {
        size_t searched = pending.size();
        std::string_view rest = pending.append(buffer.data(), size);
        while (const auto message = take_frame(rest, std::exchange(searched, 0)))
          reader.take(*message);
        pending.erase(0, pending.size() - rest.size());
        reader.pause(0);
        give_back_spare_room(pending);
        socket.hold(pending.size());
      }
      if (!socket.is_interrupted()) reader.take(pending);
    } catch (const Error& error) {
      intake().refuse(1, socket.peer(), error.what());
    }
    reader.pause(0);
  }
};

}  // namespace

std::unique_ptr<Input> make_syslog_input(const InputSettings& settings,
                                         const std::shared_ptr<Intake>& intake) {
  return std::make_unique<SyslogInput>(settings, intake);
}

}  // namespace setsuna
