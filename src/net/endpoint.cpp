#include "setsuna/net/endpoint.hpp"

#include "setsuna/base/option.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {

bool Endpoint::is_loopback() const {
  return lower_ascii(host) == "localhost" || host == "::1" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

Endpoint read_endpoint(std::string_view text, Endpoint otherwise) {
  text = parse_text(text);
  if (std::ranges::all_of(text, is_digit)) return {otherwise.host, parse_port(text)};
  const size_t colon = text.rfind(':');
  if (colon != std::string_view::npos && (colon == text.find(':') || text[colon - 1] == ']')) {
    otherwise.port = parse_port(text.substr(colon + 1));
    text = text.substr(0, colon);
  }
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  if (!text.empty()) otherwise.host = text;
  return otherwise;
}

}  // namespace setsuna
