#include "parser.hpp"
#include "text_cursor.hpp"

namespace setsuna {
namespace {

Field text_unless_dash(std::string_view text) {
  return text.empty() || text == "-" ? null_field : Field{text};
}

/// `GET /a b HTTP/1.1`. What is no request at all, as from a scanner, is kept as the path.
void add_request(std::string_view request, BatchBuilder& builder) {
  TextCursor words(request);
  const std::string_view method =
      request.find(' ') != std::string_view::npos ? words.until(" ") : "";
  std::string_view path = words.rest();
  std::string_view protocol;
  if (const size_t space = path.rfind(' ');
      space != std::string_view::npos && path.substr(space + 1).starts_with("HTTP")) {
    protocol = path.substr(space + 1);
    path = path.substr(0, space);
  }
  for (const std::string_view part : {method, path, protocol}) builder.add(text_unless_dash(part));
}

/// One address, or those that proxies have listed: `192.0.2.1, 192.0.2.2`.
std::string_view take_client(TextCursor& line) {
  const char* const start = line.rest().data();
  std::string_view last = line.word();
  while (last.ends_with(',') && !line.at_end()) last = line.word();
  return {start, last.end()};
}

/// A log of several sites has the site before the address: `example.com:80 192.0.2.1 - -`.
Field take_site(TextCursor& line) {
  TextCursor rest = line;
  const std::string_view site = rest.word();
  const std::string_view next = rest.word();
  if (site.ends_with(',') || next.find_first_of(".:") == std::string_view::npos ||
      next.find_first_not_of("0123456789abcdef.:,") != std::string_view::npos)
    return absent_field;
  return {line.word()};
}

/// The common and combined logs of Apache and nginx.
class AccessParser final : public Parser {
 public:
  [[nodiscard]] Columns known_columns() const override { return *columns_; }

  void parse(const Line& line, Records& records) override {
    const std::string_view text = trim(line.text);
    if (text.empty()) return;
    const std::string_view fault = read(TextCursor(text), records.start_row(columns_));
    fault.empty() ? records.end_row(line) : records.reject(line, fault);
  }

 private:
  static std::string_view read(TextCursor line, BatchBuilder& builder) {
    const Field site = take_site(line);
    builder.add(take_client(line));
    line.word();
    builder.add(text_unless_dash(line.until(" [")));
    builder.add(line.until("] "));
    const auto request = line.quoted();
    if (!request) return R"(it is not: ip - user [time] "request" status bytes)";
    add_request(*request, builder);

    line.skip_blanks();
    for (int i = 0; i < 2; ++i) {
      const std::string_view number =
          line.take_while([](char c) { return !is_blank(c) && c != '\n'; });
      if (number != "-" && !is_digits(number)) return "its status or its size is not a number";
      builder.add(number == "-" ? null_field : whole_number(number));
      line.skip_blanks();
    }
    for (int i = 0; i < 2; ++i) {
      const bool opens = line.rest().starts_with('"');
      const auto header = line.quoted();
      if (opens && !header) return "it is cut short inside quotes";
      builder.add(text_unless_dash(header.value_or("")));
      line.skip_blanks();
    }
    builder.add(line.at_end() ? absent_field : Field{trim(line.rest())});
    builder.add(site);
    return "";
  }

  std::shared_ptr<const Columns> columns_ =
      std::make_shared<Columns>(Columns{"ip", "user", "time", "method", "path", "protocol",
                                        "status", "bytes", "referer", "agent", "extra", "vhost"});
};

}  // namespace

std::unique_ptr<Parser> make_access_parser(const FormatSettings& /*settings*/) {
  return std::make_unique<AccessParser>();
}

}  // namespace setsuna
