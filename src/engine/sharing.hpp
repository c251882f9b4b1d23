#pragma once

#include <optional>

#include "setsuna/base/report.hpp"
#include "setsuna/engine/pipeline.hpp"
#include "setsuna/share/publisher.hpp"

namespace setsuna {

/// This process's part in the shared database. Engine thread only.
class Sharing {
 public:
  explicit Sharing(const ProcessSettings& process)
      : address_(process.standalone ? std::nullopt : std::optional(process.database)) {}

  [[nodiscard]] bool is_wanted() const { return address_.has_value(); }
  /// None if it stands alone, or has had to go on so.
  [[nodiscard]] std::optional<share::Address> address() const {
    return has_failed_ ? std::nullopt : address_;
  }
  /// Null until it has joined.
  [[nodiscard]] share::Membership* database() { return database_ ? &*database_ : nullptr; }
  [[nodiscard]] const std::shared_ptr<share::Sweeper>& sweeper() const { return sweeper_; }

  /// If it `is_needed`, this and `do_without` throw Error for a failure. Otherwise they report it.
  void join(bool is_needed) {
    is_needed_ = is_needed;
    has_failed_ = false;
    try {
      if (address_ && !database_) database_.emplace(*address_);
    } catch (const Error& error) {
      has_failed_ = true;
      do_without(error);
    }
  }

  void do_without(const Error& cause) const {
    if (is_needed_)
      throw Error("{}\n  --standalone runs without the shared database", cause.what());
    report(
        fmt::format("{}\n  going on alone: other processes cannot query this one", cause.what()));
  }

 private:
  std::optional<share::Address> address_;
  std::optional<share::Membership> database_;
  std::shared_ptr<share::Sweeper> sweeper_ = std::make_shared<share::Sweeper>();
  bool is_needed_ = false;
  bool has_failed_ = false;
};

}  // namespace setsuna
