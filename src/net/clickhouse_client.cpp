#include "setsuna/net/clickhouse_client.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include "setsuna/base/letters.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

/// An answer that tells of a failure is such as `Code: 27, e.displayText() = …`.
constexpr std::string_view code_prefix = "Code: ";
constexpr size_t longest_cause = 500;

std::string cause_of(const HttpClient::Reply& reply) {
  return reply.body.starts_with(code_prefix)
             ? printable(join(split(reply.body.substr(0, longest_cause), "\n"), " "))
             : reply.problem;
}

}  // namespace

ClickHouseClient::Failure::Failure(const HttpClient::Reply& reply)
    : Error("{}", cause_of(reply)), status(reply.status), retry_after(reply.retry_after) {
  if (reply.body.starts_with(code_prefix))
    code = std::strtol(&reply.body[code_prefix.size()], nullptr, 10);
}

ClickHouseClient::ClickHouseClient(const Settings& settings)
    : client_(settings.http),
      query_start_(settings.http.url.find('?') == std::string::npos ? '?' : '&'),
      table_((settings.database ? identifier(*settings.database) + "." : "") +
             identifier(settings.table)) {}

std::string ClickHouseClient::name() const {
  return fmt::format("clickhouse {} {}", client_.origin(), table_);
}

std::string ClickHouseClient::ask(std::string_view query, std::string_view settings,
                                  const StopFlag& stop) {
  // Otherwise a query that fails after its first rows has the status of a good one.
  HttpClient::Reply reply =
      client_.send({.body = query,
                    .tail = fmt::format("{}wait_end_of_query=1&{}", query_start_, settings),
                    .stop = &stop});
  if (!reply.is_good()) throw Failure(reply);
  return std::move(reply.body);
}

std::string ClickHouseClient::identifier(const std::string& name) {
  return "`" + absl::StrReplaceAll(name, {{"\\", "\\\\"}, {"`", "\\`"}}) + "`";
}

std::string ClickHouseClient::literal(std::string_view text) {
  std::string out = "'";
  for (const unsigned char byte : text) {
    out += absl::ascii_isalnum(byte) ? std::string(1, static_cast<char>(byte))
                                     : fmt::format("\\x{:02x}", byte);
  }
  return out += '\'';
}

}  // namespace setsuna
