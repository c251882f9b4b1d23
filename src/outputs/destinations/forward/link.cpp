#include "link.hpp"

#include <set>

#include "setsuna/base/random_id.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/formats/msgpack_writer.hpp"
#include "setsuna/net/digest.hpp"

namespace setsuna {
namespace {

constexpr Duration greeting_patience = std::chrono::seconds(5);
constexpr Duration ack_patience = std::chrono::minutes(1);

/// Few enough for their acks to fit in a socket's buffer.
constexpr size_t most_unacknowledged = 256;

/// The text after this one, or an empty one.
std::string after(const std::vector<std::string>& texts, std::string_view word) {
  const auto found = std::ranges::find(texts, word);
  return texts.end() - found >= 2 ? found[1] : "";
}

}  // namespace

ForwardLink::ForwardLink(const Settings& settings, const StopFlag& stop)
    : client_(settings.server, settings.tls, stop) {
  if (settings.shared_key)
    at_place("the handshake for the shared key", [&] { prove_key(settings); });
}

void ForwardLink::prove_key(const Settings& settings) {
  const std::string nonce = after(receive(greeting_patience), "nonce");
  const std::string salt = random_id();
  const std::string proof = forward_proof(salt, settings.own_name, nonce, *settings.shared_key);
  const std::vector<std::string> texts{"PING", settings.own_name, salt, proof, "", ""};
  std::string ping;
  msgpack::start_array(ping, texts.size());
  for (const std::string& text : texts) msgpack::append_text(ping, text);
  client_.send(ping, greeting_patience);

  // PONG, whether it agrees, why not, its name and its proof.
  std::vector<std::string> pong = receive(greeting_patience);
  pong.resize(5);
  if (pong[0] != "PONG" || pong[1] != "true") throw Error("it turns us down: {}", excerpt(pong[2]));
  if (!is_same_secret(pong[4], forward_proof(salt, pong[3], nonce, *settings.shared_key)))
    throw Error("it does not have the key");
}

void ForwardLink::send(std::span<const ForwardMessage>& messages) {
  std::set<std::string> acknowledged;
  for (size_t sent = 0; !messages.empty();) {
    for (; sent < std::min(messages.size(), most_unacknowledged); ++sent)
      client_.send(messages[sent].bytes, ack_patience);
    const std::vector<std::string> answer = receive(ack_patience);
    if (std::ranges::count(answer, "HELO") > 0) throw Error("it wants a shared_key");
    if (after(answer, "ack").empty() || acknowledged.size() > most_unacknowledged)
      throw Error("its answer is no ack of ours");
    acknowledged.insert(after(answer, "ack"));
    for (; sent > 0 && acknowledged.erase(messages.front().id) > 0; --sent)
      messages = messages.subspan(1);
  }
}

std::vector<std::string> ForwardLink::receive(Duration patience) {
  std::optional<size_t> size;
  while (!(size = framer_.measure(received_))) client_.receive(received_, patience);
  std::vector<std::string> texts;
  msgpack::Reader reader(received_.data());
  for (uint64_t left = 1; left > 0; --left) {
    const msgpack::Item item = reader.next();
    left += item.members();
    if (std::string scratch; item.is_scalar()) texts.emplace_back(item.field(scratch).text);
  }
  received_.erase(0, *size);
  return texts;
}

}  // namespace setsuna
