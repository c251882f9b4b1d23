#include "handshake.hpp"

#include <array>

#include "setsuna/base/random_id.hpp"
#include "setsuna/formats/msgpack_writer.hpp"
#include "setsuna/net/digest.hpp"

namespace setsuna {

using msgpack::append_text;

Handshake::Handshake(std::string_view shared_key, std::string_view own_name)
    : shared_key_(shared_key), own_name_(own_name), nonce_(random_id()) {}

void Handshake::append_helo(std::string& out) const {
  append_text(out += '\x92', "HELO");
  out += '\x83';
  for (const std::string_view text : {"nonce", nonce_.c_str(), "auth", "", "keepalive"})
    append_text(out, text);
  out += '\xC3';
}

void Handshake::answer_ping(msgpack::Reader message, std::string& out) const {
  const msgpack::Item array = message.next();
  std::array<std::string_view, 4> texts;
  for (size_t i = 0; array.type == msgpack::Type::array && i < std::min(array.number, texts.size());
       ++i) {
    const msgpack::Item item = message.next();
    if (item.type != msgpack::Type::text) break;
    texts[i] = item.text();
  }
  const auto [word, host, salt, proof] = texts;
  const bool proves =
      word == "PING" && is_same_secret(proof, forward_proof(salt, host, nonce_, shared_key_));

  append_text(out += '\x95', "PONG");
  append_text(out += proves ? '\xC3' : '\xC2', proves ? "" : "shared_key mismatch");
  append_text(out, proves ? own_name_ : "");
  append_text(out, proves ? forward_proof(salt, own_name_, nonce_, shared_key_) : "");
  if (!proves)
    throw Error("{}",
                word == "PING" ? "its shared key is not ours" : "it did not give the shared key");
}

}  // namespace setsuna
