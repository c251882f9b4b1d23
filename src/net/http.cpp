#include "setsuna/net/http.hpp"

#include <boost/beast/http/status.hpp>

#include "http_reader.hpp"
#include "setsuna/base/gzip.hpp"
#include "setsuna/base/limits.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

class HttpSession {
 public:
  HttpSession(Socket& socket, HttpService& service, const std::optional<std::string>& token)
      : socket_(socket), service_(service), token_(token), reader_(socket) {}

  /// Answers one request. Returns whether another can follow.
  bool answer_next() {
    try {
      if (!take_request()) return false;
    } catch (const HttpRefusal& refusal) {
      refuse(refusal);
    } catch (const TooLarge& error) {
      refuse({413, error});
    } catch (const Overloaded& error) {
      refuse({503, error});
    } catch (const Error& error) {
      refuse({400, error});
    } catch (const std::exception& error) {
      refuse({500, Error("{}", error.what())});
    }
    return stays_open();
  }

 private:
  /// Returns false if the connection ends first.
  bool take_request() {
    framed_ = false;
    if (!reader_.read_head()) return false;
    HttpMessage& message = reader_.message();
    if (!message.transfer_encoding.empty() && lower_ascii(message.transfer_encoding) != "chunked") {
      throw HttpRefusal(501, Error("the only Transfer-Encoding is chunked"));
    }
    framed_ = true;

    std::string_view target = message.target;
    if (target.starts_with("http://"))
      target.remove_prefix(std::min(target.find_first_of("/?", sizeof "http://"), target.size()));
    const size_t mark = std::min(target.find('?'), target.size());
    const HttpRequest request{message.method, target.substr(0, mark),
                              target.substr(std::min(mark + 1, target.size())),
                              message.content_type, message.credentials.host};
    if (!service_.is_public(request)) check_credentials(message.credentials, token_);
    service_.admit(request);

    if (!reader_.is_whole() && !message.expect.empty())
      socket_.replies() += "HTTP/1.1 100 Continue\r\n\r\n";
    if (!reader_.read_body()) return false;
    decode_body(message);
    send("200 OK", service_.handle(request, message.body));
    return true;
  }

  static void decode_body(HttpMessage& message) {
    if (message.body.empty()) return;
    const std::string encoding = lower_ascii(message.content_encoding);
    if (encoding == "gzip" || encoding == "x-gzip" || is_gzip(message.body)) {
      message.body = gunzip(message.body);
    } else if (!encoding.empty() && encoding != "identity") {
      throw HttpRefusal(415, Error("the only Content-Encoding is gzip"));
    }
  }

  void refuse(const HttpRefusal& refusal) {
    namespace http = boost::beast::http;
    const auto reason =
        http::obsolete_reason(http::int_to_status(static_cast<unsigned>(refusal.status)));
    send(fmt::format("{} {}{}", refusal.status, std::string(reason),
                     refusal.status == 401 ? "\r\nWWW-Authenticate: Bearer" : ""),
         {"text/plain; charset=utf-8", std::string(refusal.what()) + "\n"});
    service_.refused(refusal, socket_.peer());
  }

  void send(std::string_view status, const HttpReply& reply) {
    std::string& out = socket_.replies().append("HTTP/1.1 ").append(status).append(reply.headers);
    if (!reply.content_type.empty())
      out.append("\r\nX-Content-Type-Options: nosniff\r\nContent-Type: ")
          .append(reply.content_type);
    out.append("\r\nContent-Length: ").append(std::to_string(reply.body.size()));
    out.append(stays_open() ? "\r\nConnection: keep-alive\r\n\r\n"
                            : "\r\nConnection: close\r\n\r\n");
    if (reader_.message().method != "HEAD") out += reply.body;
  }

  [[nodiscard]] bool stays_open() const { return framed_ && reader_.stays_open(); }

  Socket& socket_;
  HttpService& service_;
  const std::optional<std::string>& token_;
  HttpReader reader_;
  /// Whether it is known where the request ends.
  bool framed_ = false;
};

}  // namespace

void serve_http(Socket& socket, HttpService& service, const std::optional<std::string>& token) {
  HttpSession session(socket, service, token);
  while (session.answer_next()) {
  }
}

}  // namespace setsuna
