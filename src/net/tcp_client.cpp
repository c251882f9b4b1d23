#include "setsuna/net/tcp_client.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <array>

#include "curl.hpp"
#include "setsuna/base/duration.hpp"
#include "setsuna/base/error.hpp"

namespace setsuna {
namespace {

constexpr long connect_patience_ms = 5000;

void check(CURLcode code) {
  if (code != CURLE_OK) throw Error("{}", curl_easy_strerror(code));
}

}  // namespace

// libcurl finds the host and checks its certificate, and then speaks no HTTP.
TcpClient::TcpClient(const Endpoint& server, const std::optional<Tls>& tls, const StopFlag& stop)
    : handle_(make_curl(tls ? tls->authorities : std::nullopt)), stop_(stop) {
  CURL* const handle = handle_.get();
  curl_easy_setopt(handle, CURLOPT_URL,
                   fmt::format("{}://{}", tls ? "https" : "http", server.text()).c_str());
  curl_easy_setopt(handle, CURLOPT_CONNECT_ONLY, 1L);
  curl_easy_setopt(handle, CURLOPT_PROXY, "");
  curl_easy_setopt(handle, CURLOPT_SSL_ENABLE_ALPN, 0L);
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, connect_patience_ms);
  check(perform(handle, &stop));
  check(curl_easy_getinfo(handle, CURLINFO_ACTIVESOCKET, &socket_));
}

void TcpClient::wait(int16_t event, Duration patience) const {
  std::array<pollfd, 2> watched{{{stop_.descriptor(), POLLIN}, {socket_, event}}};
  if (poll(watched.data(), watched.size(), static_cast<int>(patience.count())) == 0)
    throw Error("it has been silent for {}", format_duration(patience));
  if (watched[0].revents != 0) throw Error("setsuna is ending");
}

bool TcpClient::is_idle() {
  char byte = 0;
  size_t size = 0;
  return curl_easy_recv(handle_.get(), &byte, 1, &size) == CURLE_AGAIN;
}

void TcpClient::send(std::string_view bytes, Duration patience) {
  while (!bytes.empty()) {
    size_t size = 0;
    const CURLcode code = curl_easy_send(handle_.get(), bytes.data(), bytes.size(), &size);
    code == CURLE_AGAIN ? wait(POLLOUT, patience) : check(code);
    bytes.remove_prefix(size);
  }
}

void TcpClient::receive(std::string& bytes, Duration patience) {
  std::array<char, 64 << 10> buffer;
  size_t size = 0;
  CURLcode code = CURLE_OK;
  while ((code = curl_easy_recv(handle_.get(), buffer.data(), buffer.size(), &size)) ==
         CURLE_AGAIN) {
    // A server may hold its next short answer back until the last one has been acknowledged.
    const int on = 1;
    setsockopt(socket_, IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
    wait(POLLIN, patience);
  }
  check(code);
  if (size == 0) throw Error("it has closed the connection");
  bytes.append(buffer.data(), size);
}

}  // namespace setsuna
