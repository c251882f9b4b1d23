// A cpp-httplib server whose handler does nothing: the yardstick for requests of one record.
// It listens on a free loopback port, prints that, and runs until it is ended.

#include <httplib.h>

#include <iostream>

int main() try {
  httplib::Server server;
  server.set_tcp_nodelay(true);
  server.set_keep_alive_max_count(INT32_MAX);
  const auto nothing = [](const httplib::Request&, httplib::Response&) {};
  server.Get("/", nothing).Post("/", nothing);
  std::cerr << "listening on 127.0.0.1:" << server.bind_to_any_port("127.0.0.1") << std::endl;
  return server.listen_after_bind() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
