#pragma once

#include <absl/functional/function_ref.h>

#include "setsuna/formats/collector.hpp"

namespace setsuna {

/// One of AlisaLog's batches: `{"appId": …, "token": …, "logs": [{…}, …]}`.
class AlisaBatch {
 public:
  /// It may change the body, which must outlive it. Throws Error, which has nothing of the body.
  explicit AlisaBatch(std::string& body);

  // Each is empty if the batch has none.
  [[nodiscard]] std::string_view app() const;
  [[nodiscard]] const std::string& token() const { return token_; }

  using Reject = absl::FunctionRef<void(std::string_view text, std::string_view cause)>;
  /// Adds a record for each entry, with what the batch says of all but for its token. A bad entry
  /// costs only itself.
  void read(Instant now, Collector& records, Reject reject) const;

 private:
  struct Shared {
    std::string_view name;
    std::string text;
    FieldType type;
  };

  void complete(Instant now, Collector& records) const;

  std::vector<Shared> shared_;
  std::string token_;
  std::vector<std::string_view> entries_;
};

}  // namespace setsuna
