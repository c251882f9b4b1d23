#include "handshake.hpp"

#include <absl/strings/escaping.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <array>

#include "setsuna/formats/msgpack_writer.hpp"

namespace setsuna {
namespace {

using msgpack::append_text;

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

}  // namespace

Handshake::Handshake(std::string_view shared_key, std::string_view own_name)
    : shared_key_(shared_key), own_name_(own_name), nonce_(8, '\0') {
  if (RAND_bytes(bytes_of(nonce_), static_cast<int>(nonce_.size())) != 1)
    throw Error("there are no random numbers");
  // Sixteen bytes, as clients expect, and text to those that decode it.
  nonce_ = absl::BytesToHexString(nonce_);
}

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
  const std::string expected = digest(salt, host);
  const bool proves = word == "PING" && proof.size() == expected.size() &&
                      CRYPTO_memcmp(proof.data(), expected.data(), proof.size()) == 0;
  append_text(out += '\x95', "PONG");
  append_text(out += proves ? '\xC3' : '\xC2', proves ? "" : "shared_key mismatch");
  append_text(out, proves ? own_name_ : "");
  append_text(out, proves ? digest(salt, own_name_) : "");
  if (!proves)
    throw Error("{}",
                word == "PING" ? "its shared key is not ours" : "it did not give the shared key");
}

std::string Handshake::digest(std::string_view salt, std::string_view host) const {
  std::string text = fmt::format("{}{}{}{}", salt, host, nonce_, shared_key_);
  std::string hash(SHA512_DIGEST_LENGTH, '\0');
  SHA512(bytes_of(text), text.size(), bytes_of(hash));
  return absl::BytesToHexString(hash);
}

}  // namespace setsuna
