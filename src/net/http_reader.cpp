#include "http_reader.hpp"

#include <boost/beast/http/basic_parser.hpp>

#include "setsuna/base/limits.hpp"
#include "setsuna/base/spare_room.hpp"
#include "setsuna/net/http.hpp"

namespace setsuna {
namespace {

namespace http = boost::beast::http;
using Failure = boost::beast::error_code;
using Text = boost::beast::string_view;

constexpr size_t most_head_bytes = 64UL << 10;
constexpr size_t first_buffer_bytes = 16UL << 10;

}  // namespace

/// Parses one request, and copies the parts that we read into a message.
class HttpReader::Parser final : public http::basic_parser<true> {
 public:
  explicit Parser(HttpMessage& message) : message_(message) {
    header_limit(most_head_bytes);
    body_limit(max_message_bytes);
  }

 private:
  void on_request_impl(http::verb /*verb*/, Text method, Text target, int /*version*/,
                       Failure& /*failure*/) override {
    message_.method.assign(method.data(), method.size());
    message_.target.assign(target.data(), target.size());
  }

  void on_field_impl(http::field field, Text name, Text value, Failure& /*failure*/) override {
    std::string* const place = is_header_done() ? nullptr : place_of(field, name);
    if (place != nullptr) place->assign(value.data(), value.size());
  }

  std::string* place_of(http::field field, Text name) {
    Credentials& credentials = message_.credentials;
    switch (field) {
      case http::field::content_type: return &message_.content_type;
      case http::field::content_encoding: return &message_.content_encoding;
      case http::field::transfer_encoding: return &message_.transfer_encoding;
      case http::field::expect: return &message_.expect;
      case http::field::authorization: return &credentials.authorization;
      case http::field::host: return &credentials.host;
      case http::field::origin: return &credentials.origin;
      case http::field::referer: return &credentials.referer;
      case http::field::user_agent: return &credentials.user_agent;
      case http::field::accept_language: return &credentials.accept_language;
      default:
        return boost::beast::iequals(name, "Sec-Fetch-Site") ? &credentials.fetch_site : nullptr;
    }
  }

  size_t on_body_impl(Text bytes, Failure& /*failure*/) override {
    message_.body.append(bytes.data(), bytes.size());
    return bytes.size();
  }
  size_t on_chunk_body_impl(uint64_t /*left*/, Text bytes, Failure& failure) override {
    return on_body_impl(bytes, failure);
  }

  void on_response_impl(int /*code*/, Text /*reason*/, int /*version*/,
                        Failure& /*failure*/) override {}
  void on_header_impl(Failure& /*failure*/) override {}
  void on_body_init_impl(const boost::optional<uint64_t>& /*length*/,
                         Failure& /*failure*/) override {}
  void on_chunk_header_impl(uint64_t /*size*/, Text /*extensions*/, Failure& /*failure*/) override {
  }
  void on_finish_impl(Failure& /*failure*/) override {}

  HttpMessage& message_;
};

HttpReader::HttpReader(Socket& socket) : socket_(socket), buffer_(first_buffer_bytes, '\0') {}

HttpReader::~HttpReader() = default;

bool HttpReader::is_whole() const { return parser_->is_done(); }

bool HttpReader::stays_open() const { return is_whole() && parser_->keep_alive(); }

bool HttpReader::read_head() {
  std::string body = std::move(message_.body);
  give_back_spare_room(body.erase());
  message_ = {.body = std::move(body)};
  parser_ = std::make_unique<Parser>(message_);
  head_bytes_ = 0;

  // Some clients end a body with a line end that its length does not count.
  while (begin_ == end_ || buffer_[begin_] == '\r' || buffer_[begin_] == '\n') {
    if (begin_ < end_) {
      ++begin_;
    } else if (!receive_more()) {
      return false;
    }
  }
  while (!parser_->is_header_done()) {
    if (!parse_more()) return false;
  }
  return true;
}

bool HttpReader::read_body() {
  while (!parser_->is_done()) {
    if (!parse_more()) return false;
  }
  return true;
}

bool HttpReader::parse_more() {
  if (begin_ == end_) return receive_more();
  Failure failure;
  const bool in_head = !parser_->is_header_done();
  const size_t parsed =
      parser_->put(boost::asio::const_buffer(&buffer_[begin_], end_ - begin_), failure);
  begin_ += parsed;
  // The library's own limit is on what one call is given, not on the head as a whole.
  head_bytes_ = in_head ? head_bytes_ + parsed : 0;
  const size_t held = head_bytes_ + (failure == http::error::need_more ? end_ - begin_ : 0);
  if (held > most_head_bytes) failure = http::error::header_limit;
  if (!failure) return true;
  if (failure == http::error::body_limit) check_message_size(max_message_bytes + 1);
  if (failure == http::error::need_more) return receive_more();
  if (failure == http::error::header_limit) {
    throw HttpRefusal(431, Error("the URL or the headers are larger than the limit of 64 KiB"));
  }
  throw Error("this is not HTTP/1.1: {}", failure.message());
}

bool HttpReader::receive_more() {
  if (begin_ > 0) std::copy(&buffer_[begin_], &buffer_[end_], buffer_.data());
  end_ -= std::exchange(begin_, 0);
  if (end_ == buffer_.size()) buffer_.resize(2 * end_);
  socket_.hold(message_.body.size());
  const size_t size = socket_.receive({&buffer_[end_], buffer_.size() - end_});
  end_ += size;
  return size > 0;
}

}  // namespace setsuna
