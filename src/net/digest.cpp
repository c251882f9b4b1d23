#include "setsuna/net/digest.hpp"

#include <absl/strings/escaping.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>

#include "setsuna/base/error.hpp"

namespace setsuna {
namespace {

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string digest(const EVP_MD* kind, std::string_view bytes) {
  std::string hash(static_cast<size_t>(EVP_MD_size(kind)), '\0');
  EVP_Digest(bytes.data(), bytes.size(), bytes_of(hash), nullptr, kind, nullptr);
  return absl::BytesToHexString(hash);
}

}  // namespace

std::string sha256(std::string_view bytes) { return digest(EVP_sha256(), bytes); }

std::string forward_proof(std::string_view salt, std::string_view host, std::string_view nonce,
                          std::string_view shared_key) {
  return digest(EVP_sha512(), fmt::format("{}{}{}{}", salt, host, nonce, shared_key));
}

bool is_same_secret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace setsuna
