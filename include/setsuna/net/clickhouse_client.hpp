#pragma once

#include "setsuna/base/error.hpp"
#include "setsuna/net/http_client.hpp"

namespace setsuna {

/// Asks a ClickHouse server about one table, by HTTP. One thread at a time.
class ClickHouseClient {
 public:
  struct Settings {
    HttpClient::Settings http{.url = "http://127.0.0.1:8123"};
    std::optional<std::string> database;
    std::string table;
  };

  class Failure : public Error {
   public:
    explicit Failure(const HttpClient::Reply& reply);

    /// ClickHouse's own, if that has answered.
    std::optional<long> code;
    long status;
    Duration retry_after;
  };

  /// Throws Error for a bad URL.
  explicit ClickHouseClient(const Settings& settings);

  /// With no secret.
  [[nodiscard]] std::string name() const;
  /// As a query names it.
  [[nodiscard]] const std::string& table() const { return table_; }

  /// `settings` is a form, such as `max_threads=1`. Throws Failure.
  std::string ask(std::string_view query, std::string_view settings, const StopFlag& stop);

  static std::string identifier(const std::string& name);
  /// Any bytes.
  static std::string literal(std::string_view text);

 private:
  HttpClient client_;
  char query_start_;
  std::string table_;
};

}  // namespace setsuna
