#include "setsuna/net/tls.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "setsuna/base/error.hpp"

namespace setsuna {
namespace {

Error failure(std::string_view attempt) {
  const auto code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return system_failure(attempt, ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return Error("{}: {}", attempt, reason != nullptr ? reason : "it is not as TLS wants it");
}

}  // namespace

TlsIdentity::TlsIdentity(const std::string& certificate_path, const std::string& key_path)
    : context_(SSL_CTX_new(TLS_server_method()), SSL_CTX_free) {
  SSL_CTX* const context = context_.get();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // A client that never reads would reset the connection over a ticket, and lose what it has sent.
  SSL_CTX_set_num_tickets(context, 0);
  // Otherwise a key with a passphrase would have it asked for on the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(context, certificate_path.c_str()) != 1)
    throw failure("cannot use the certificate " + certificate_path);
  if (SSL_CTX_use_PrivateKey_file(context, key_path.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1)
    throw failure("cannot use the key " + key_path);
}

TlsSession::TlsSession(const TlsIdentity& identity)
    : session_(SSL_new(identity.context_.get()), SSL_free) {
  SSL_set_bio(session_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  SSL_set_accept_state(session_.get());
}

void TlsSession::feed(std::string_view bytes) {
  BIO_write(SSL_get_rbio(session_.get()), bytes.data(), static_cast<int>(bytes.size()));
}

std::optional<size_t> TlsSession::read(std::span<char> buffer) {
  size_t total = 0;
  size_t size = 0;
  while (total < buffer.size() &&
         SSL_read_ex(session_.get(), &buffer[total], buffer.size() - total, &size) == 1)
    total += size;
  if (total > 0) return total;
  switch (SSL_get_error(session_.get(), 0)) {
    case SSL_ERROR_WANT_READ: return std::nullopt;
    case SSL_ERROR_ZERO_RETURN: return 0;
    default: throw failure("TLS");
  }
}

void TlsSession::write(std::string& text, std::string& wire) {
  size_t size = 0;
  if (!text.empty() && SSL_is_init_finished(session_.get()) == 1) {
    SSL_write_ex(session_.get(), text.data(), text.size(), &size);
    text.clear();
  }
  BIO* const out = SSL_get_wbio(session_.get());
  const size_t start = wire.size();
  wire.resize(start + BIO_ctrl_pending(out));
  BIO_read_ex(out, &wire[start], wire.size() - start, &size);
}

void TlsSession::end() {
  if (SSL_is_init_finished(session_.get()) == 1) SSL_shutdown(session_.get());
}

}  // namespace setsuna
