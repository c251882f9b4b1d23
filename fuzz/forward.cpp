// A Forward connection: its handshake, and its messages as MessagePack or JSON.

#include "forward/handshake.hpp"
#include "forward/messages.hpp"
#include "fuzz.hpp"
#include "setsuna/formats/json_values.hpp"

namespace setsuna {

void fuzz(std::string_view bytes) {
  enum Kind { packed, json, ping, kinds };
  const size_t kind = take_choice(bytes, kinds);
  CheckingSink sink;
  InputCounters counters;
  Intake intake({.is_routed = true}, sink, counters);
  SeenChunks chunks;
  ForwardMessages messages(intake, chunks, "peer");
  while (const auto size =
             kind == json ? JsonFramer().measure(bytes) : msgpack::Framer().measure(bytes)) {
    const std::string_view message = bytes.substr(0, *size);
    std::string reply;
    if (kind == ping) Handshake("key", "name").answer_ping(msgpack::Reader(message.data()), reply);
    messages.read(kind == json ? msgpack::from_json(message) : message, start_time);
    messages.hand_over(false);
    bytes.remove_prefix(*size);
  }
}

}  // namespace setsuna
