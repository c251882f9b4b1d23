#include <array>

#include "handshake.hpp"
#include "messages.hpp"
#include "read_stream.hpp"
#include "server_input.hpp"
#include "setsuna/base/host.hpp"
#include "setsuna/base/spare_room.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/formats/json_values.hpp"
#include "setsuna/formats/msgpack_writer.hpp"
#include "setsuna/record/json.hpp"

namespace setsuna {
namespace {

/// All that a sender may make us hold before it has proved the key.
constexpr size_t longest_ping = 4096;

constexpr size_t most_gathered = 1UL << 20;

/// One connection: its handshake, the framing of its messages, and its acks.
class ForwardSession {
 public:
  ForwardSession(Socket& socket, Intake& intake, SeenChunks& chunks,
                 std::optional<Handshake> handshake)
      : socket_(socket),
        intake_(intake),
        messages_(intake, chunks, socket.peer()),
        handshake_(std::move(handshake)) {}

  void run() {
    if (handshake_) handshake_->append_helo(socket_.replies());
    std::array<char, read_size> buffer;
    size_t unacknowledged = 0;
    try {
      while (const size_t size = socket_.receive(buffer)) {
        receive({buffer.data(), size});
        socket_.hold(partial_.size());
        unacknowledged += size;
        // From a busy sender of many tags, one read holds only a record or two of each.
        if (size == buffer.size() && unacknowledged < most_gathered && socket_.has_bytes_within(0))
          continue;
        unacknowledged = 0;
        if (!acknowledge()) return;
      }
      acknowledge();
      if (!trim(partial_).empty()) throw Error("the connection ended in the middle of it");
    } catch (const Error& error) {
      intake_.refuse(1, socket_.peer(), error.what());
      acknowledge();
    }
  }

 private:
  void receive(std::string_view bytes) {
    if (!is_json_)
      is_json_ =
          !handshake_ && std::string_view("[{ \t\r\n").find(bytes[0]) != std::string_view::npos;
    if (!partial_.empty()) bytes = partial_.append(bytes);
    const Instant now = wall_time();
    std::string_view rest = bytes;
    while (const auto size = *is_json_ ? json_framer_.measure(rest) : framer_.measure(rest)) {
      const std::string_view message = rest.substr(0, *size);
      *is_json_ ? take(msgpack::from_json(message), now) : take(message, now);
      rest.remove_prefix(*size);
    }
    if (handshake_ && rest.size() > longest_ping) throw Error("it did not give the shared key");
    partial_.empty() ? partial_.assign(rest) : partial_.erase(0, bytes.size() - rest.size());
    give_back_spare_room(partial_);
  }

  void take(std::string_view message, Instant now) {
    if (handshake_) {
      handshake_->answer_ping(msgpack::Reader(message.data()), socket_.replies());
      return handshake_.reset();
    }
    const auto chunk = messages_.read(message, now);
    if (chunk && *is_json_) {
      append_json(acks_ += R"({"ack":)", *chunk);
      acks_ += '}';
    } else if (chunk) {
      msgpack::append_text(acks_ += '\x81', "ack");
      msgpack::append_text(acks_, *chunk);
    }
  }

  /// Returns false if the records found no taker.
  bool acknowledge() {
    if (!messages_.hand_over(!acks_.empty())) return false;
    socket_.replies() += std::exchange(acks_, {});
    return true;
  }

  Socket& socket_;
  Intake& intake_;
  ForwardMessages messages_;
  /// Until it has succeeded.
  std::optional<Handshake> handshake_;
  /// The first byte decides.
  std::optional<bool> is_json_;
  msgpack::Framer framer_;
  JsonFramer json_framer_;
  std::string partial_;
  std::string acks_;
};

class Heartbeats final : public DatagramReader {
 public:
  std::string_view take(std::string_view /*datagram*/) override { return {"\0", 1}; }
  void pause(int64_t /*lost*/) override {}
};

class ForwardInput final : public ServerInput {
 public:
  ForwardInput(const InputSettings& settings, const std::shared_ptr<Intake>& intake)
      : ServerInput(settings, intake, {"Forward", 24224, true, true, "shared_key"}),
        // Fluentd refuses a server that has its own name.
        own_name_(settings.own_name.value_or("setsuna." + host_name())) {}

  void resume(const state::Notebook& notebook) override { chunks_.restore(notebook.read()); }

 private:
  std::unique_ptr<DatagramReader> make_datagram_reader() override {
    return std::make_unique<Heartbeats>();
  }

  void serve(Socket& socket) override {
    const std::optional<std::string>& key = settings().shared_key;
    ForwardSession(socket, intake(), chunks_,
                   key ? std::optional(Handshake(*key, own_name_)) : std::nullopt)
        .run();
  }

  std::string own_name_;
  SeenChunks chunks_;
};

}  // namespace

std::unique_ptr<Input> make_forward_input(const InputSettings& settings,
                                          const std::shared_ptr<Intake>& intake) {
  return std::make_unique<ForwardInput>(settings, intake);
}

}  // namespace setsuna
