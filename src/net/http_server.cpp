#include "setsuna/net/http_server.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <httplib.h>

#include <array>

#include "http_guard.hpp"
#include "setsuna/base/gzip.hpp"
#include "setsuna/base/limits.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

constexpr size_t most_head_bytes = 64UL << 10;

/// A connection as the library reads it. The library bounds neither a line nor the number of
/// headers, so this stops at an allowance.
class Connection final : public httplib::Stream {
 public:
  explicit Connection(Socket& socket) : socket_(socket) {}

  /// Waits for the next request. Returns false at the end, or at bytes that cannot start one.
  bool await_request() {
    while (fill() && (unread_[0] == '\r' || unread_[0] == '\n')) unread_.remove_prefix(1);
    allowance = most_head_bytes;
    read_whole = false;
    return !unread_.empty() && absl::ascii_isupper(unread_[0]);
  }

  ssize_t read(char* bytes, size_t size) override {
    if (allowance == 0 || !fill()) return -1;
    size = unread_.copy(bytes, std::min(size, allowance));
    unread_.remove_prefix(size);
    allowance -= size;
    return static_cast<ssize_t>(size);
  }

  ssize_t write(const char* bytes, size_t size) override {
    socket_.replies().append(bytes, size);
    return static_cast<ssize_t>(size);
  }

  [[nodiscard]] const std::string& peer() const { return socket_.peer(); }

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  // The library would refuse a descriptor that `select` cannot take.
  socket_t socket() const override { return INVALID_SOCKET; }

  size_t allowance = 0;
  /// Whether the request has been read to its end, so that another can follow.
  bool read_whole = false;
  /// Taken out of the request, as the library's own gunzip accepts a stream that is cut short.
  std::string content_encoding;

 private:
  bool fill() {
    if (unread_.empty()) unread_ = {buffer_.data(), socket_.receive(buffer_)};
    return !unread_.empty();
  }

  Socket& socket_;
  std::array<char, 16 * 1024UL> buffer_;
  std::string_view unread_;
};

/// The library hands its handlers no context, but a thread serves just one connection.
thread_local Connection* current = nullptr;

std::string_view header(const httplib::Request& request, const char* name) {
  const auto found = request.headers.find(name);
  return found == request.headers.end() ? std::string_view() : found->second;
}

/// Throws if its declared length is too much.
bool has_body(const httplib::Request& request) {
  if (request.has_header("Transfer-Encoding")) {
    if (lower_ascii(header(request, "Transfer-Encoding")) == "chunked") return true;
    throw HttpRefusal(501, Error("the only Transfer-Encoding is chunked"));
  }
  const std::string declared(header(request, "Content-Length"));
  uint64_t length = 0;
  if (!declared.empty() && !absl::SimpleAtoi(declared, &length))
    throw Error("Content-Length is not a number");
  check_message_size(length);
  return length > 0;
}

void read_body(const httplib::Request& request, const httplib::ContentReader& reader,
               HttpRequest& into) {
  // The framing of chunks and parts comes on top of the content.
  current->allowance = 2 * max_message_bytes;
  size_t size = 0;
  const auto receive = [&](const char* bytes, size_t count) {
    check_message_size(size += count);
    (into.parts.empty() ? into.body : into.parts.back().second).append(bytes, count);
    return true;
  };
  const auto start_part = [&](const httplib::MultipartFormData& part) {
    into.parts.emplace_back(part.name, "");
    check_column_count(into.parts.size());
    return true;
  };
  if (!(request.is_multipart_form_data() ? reader(start_part, receive) : reader(receive))) {
    throw Error("the body is cut short or badly framed");
  }
  current->read_whole = true;

  const std::string encoding = lower_ascii(current->content_encoding);
  if (encoding == "gzip" || encoding == "x-gzip" || is_gzip(into.body)) {
    into.body = gunzip(into.body);
  } else if (!encoding.empty() && encoding != "identity") {
    throw HttpRefusal(415, Error("the only Content-Encoding is gzip"));
  }
}

}  // namespace

class HttpServer::Library final : httplib::Server {
 public:
  explicit Library(HttpService service) : service_(std::move(service)) {
    // These only go into the Keep-Alive header.
    set_keep_alive_max_count(INT32_MAX);
    set_keep_alive_timeout(std::chrono::seconds(std::chrono::hours(1)).count());

    set_pre_routing_handler([this](const auto& request, auto& response) {
      bool needs_body = false;
      answer(response, [&] {
        HttpRequest admitted = admit(request);
        needs_body = !current->read_whole;
        if (!needs_body) service_.handle(admitted);
      });
      return needs_body ? HandlerResponse::Unhandled : HandlerResponse::Handled;
    });
    const auto with_body = [this](const auto& request, auto& response,
                                  const httplib::ContentReader& reader) {
      answer(response, [&] {
        HttpRequest whole = describe(request);
        read_body(request, reader, whole);
        service_.handle(whole);
      });
    };
    Post("[^]*", with_body).Put("[^]*", with_body);
    // A client that asks first is refused before it sends its body.
    set_expect_100_continue_handler([this](const auto& request, auto& response) {
      answer(response, [&] { admit(request); });
      if (response.status == 200) return 100;
      response.set_header("Content-Length", std::to_string(response.body.size()));
      return response.status;
    });
    set_error_handler(HandlerWithResponse([this](const auto& /*request*/, auto& response) {
      if (!response.body.empty()) return HandlerResponse::Unhandled;
      const char* cause = response.status == 414
                              ? "the URL is longer than the limit of 8 KiB; send a POST"
                              : "this is not a request of HTTP/1.1 with up to 64 KiB of headers; "
                                "in a query, write ? as %3F";
      refuse(response, HttpRefusal(response.status, Error("{}", cause)));
      return HandlerResponse::Handled;
    }));
  }

  void serve(Socket& socket) {
    Connection connection(socket);
    current = &connection;
    const std::function<void(httplib::Request&)> prepare = [&](httplib::Request& request) {
      connection.content_encoding = header(request, "Content-Encoding");
      request.headers.erase("Content-Encoding");
      request.ranges.clear();
    };
    for (bool closed = false; !closed && connection.await_request();) {
      closed =
          !process_request(connection, false, closed, prepare) || closed || !connection.read_whole;
    }
    current = nullptr;
  }

 private:
  static HttpRequest describe(const httplib::Request& request) {
    const std::string_view target = request.target;
    return {request.method, request.path,
            target.substr(std::min(target.size() - 1, target.find('?')) + 1),
            header(request, "Content-Type")};
  }

  HttpRequest admit(const httplib::Request& request) const {
    current->read_whole = !has_body(request);
    check_credentials({header(request, "Authorization"), header(request, "Host"),
                       header(request, "Origin"), header(request, "Referer"),
                       header(request, "Sec-Fetch-Site"), header(request, "User-Agent")},
                      service_.token);
    HttpRequest described = describe(request);
    service_.admit(described);
    if (!current->read_whole && request.method != "POST" && request.method != "PUT")
      throw Error("a body needs POST or PUT");
    return described;
  }

  template <typename Work>
  void answer(httplib::Response& response, const Work& work) const {
    try {
      work();
      response.status = 200;
    } catch (const HttpRefusal& refusal) {
      refuse(response, refusal);
    } catch (const TooLarge& error) {
      refuse(response, HttpRefusal(413, error));
    } catch (const Error& error) {
      refuse(response, HttpRefusal(400, error));
    } catch (const std::exception& error) {
      refuse(response, HttpRefusal(500, Error("{}", error.what())));
    }
  }

  void refuse(httplib::Response& response, const HttpRefusal& refusal) const {
    response.status = refusal.status;
    response.set_content(std::string(refusal.what()) + "\n", "text/plain; charset=utf-8");
    response.set_header("X-Content-Type-Options", "nosniff");
    if (refusal.status == 401) response.set_header("WWW-Authenticate", "Bearer");
    if (!current->read_whole) response.set_header("Connection", "close");
    service_.refused(refusal, current->peer());
  }

  HttpService service_;
};

HttpServer::HttpServer(HttpService service)
    : library_(std::make_unique<Library>(std::move(service))) {}

HttpServer::~HttpServer() = default;

void HttpServer::serve(Socket& socket) { library_->serve(socket); }

}  // namespace setsuna
