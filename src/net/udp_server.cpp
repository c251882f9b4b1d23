#include "setsuna/net/udp_server.hpp"

#include <linux/sock_diag.h>
#include <poll.h>

#include <array>

#include "address.hpp"

namespace setsuna {
namespace {

/// A sender cannot be made to wait, so this is all that bridges a pause. The system may allow less.
constexpr int buffer_bytes = 16 << 20;
constexpr size_t batch_bytes = 32UL << 10;

}  // namespace

UdpServer::UdpServer(const Endpoint& endpoint)
    : socket_(listen_on(endpoint, SOCK_DGRAM)), address_(Address::of(socket_).text()) {
  setsockopt(socket_.number(), SOL_SOCKET, SO_RCVBUF, &buffer_bytes, sizeof buffer_bytes);
}

void UdpServer::run(DatagramReader& reader, const StopFlag& stop) {
  std::array<pollfd, 2> watched{{{stop.descriptor(), POLLIN}, {socket_.number(), POLLIN}}};
  while (poll(watched.data(), watched.size(), -1) < 0 || watched[0].revents == 0) take_some(reader);
  for (size_t taken = 0; taken < buffer_bytes && take_some(reader);) taken += batch_bytes;
  socket_ = {};
}

bool UdpServer::take_some(DatagramReader& reader) {
  std::array<char, UINT16_MAX> datagram;
  ssize_t size = 0;
  for (size_t taken = 0; taken < batch_bytes; taken += static_cast<size_t>(size) + 1) {
    Address peer;
    size = recvfrom(socket_.number(), datagram.data(), datagram.size(), 0, peer.get(), &peer.size);
    if (size < 0) break;
    const std::string_view answer = reader.take({datagram.data(), static_cast<size_t>(size)});
    if (!answer.empty())
      sendto(socket_.number(), answer.data(), answer.size(), 0, peer.get(), peer.size);
  }
  std::array<uint32_t, SK_MEMINFO_VARS> memory{};
  socklen_t length = sizeof memory;
  getsockopt(socket_.number(), SOL_SOCKET, SO_MEMINFO, memory.data(), &length);
  reader.pause(memory[SK_MEMINFO_DROPS] - std::exchange(lost_, memory[SK_MEMINFO_DROPS]));
  return size >= 0;
}

}  // namespace setsuna
