#pragma once

#include <memory>
#include <mutex>
#include <string>

namespace setsuna {

/// How one action has ended for one event. Copies are the same outcome, and any thread may use
/// them.
class Outcome {
 public:
  enum class State { waiting, succeeded, failed };

  struct News {
    std::string action;
    State state = State::waiting;
    std::string cause;
  };

  /// Nobody will ask about it, and telling it costs nothing.
  Outcome() = default;
  explicit Outcome(std::string_view action) : shared_(std::make_shared<Shared>()) {
    shared_->news.action = action;
  }

  void tell(State state, std::string_view cause = "") const {
    if (!shared_) return;
    const std::lock_guard lock(shared_->mutex);
    shared_->news.state = state;
    shared_->news.cause = cause;
  }

  /// It has an action.
  [[nodiscard]] News news() const {
    const std::lock_guard lock(shared_->mutex);
    return shared_->news;
  }

 private:
  struct Shared {
    std::mutex mutex;
    News news;
  };

  std::shared_ptr<Shared> shared_;
};

}  // namespace setsuna
