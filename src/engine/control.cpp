#include "setsuna/engine/control.hpp"

#include "setsuna/engine/run.hpp"

namespace setsuna {

constexpr const char* ending = "setsuna is ending";

cluster::Node Exhibit::describe_node() const {
  cluster::Node now = node;
  for (const Part& part : parts) now.records += part.counters->input.accepted.get();
  return now;
}

void Control::run(Work work) {
  const auto errand = std::make_shared<Errand>([work = std::move(work)](Desk& desk) -> Failure {
    try {
      work(desk);
      return std::nullopt;
    } catch (const Error& error) {
      return error.what();
    } catch (const OutputClosed&) {
      return ending;
    }
  });
  std::future<Failure> done = errand->get_future();
  {
    const std::lock_guard lock(mutex_);
    if (is_closed_) throw Error("{}", ending);
    errands_.push_back(errand);
  }
  wake_();
  while (done.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
    const std::lock_guard lock(mutex_);
    if (is_closed_) throw Error("{}", ending);
    if (is_stalled() && std::erase(errands_, errand) > 0)
      throw Error("the engine is held up, as by a slow action or an output that nobody reads");
  }
  if (const Failure failure = done.get()) throw Error("{}", *failure);
}

std::shared_ptr<const Exhibit> Control::exhibit() const {
  const std::lock_guard lock(mutex_);
  return exhibit_;
}

void Control::show(Exhibit exhibit) {
  const std::lock_guard lock(mutex_);
  exhibit_ = std::make_shared<const Exhibit>(std::move(exhibit));
}

void Control::serve(Desk& desk) {
  last_turn_.store(steady_time(), std::memory_order_relaxed);
  std::unique_lock lock(mutex_);
  const auto errands = std::exchange(errands_, {});
  lock.unlock();
  for (const auto& errand : errands) (*errand)(desk);
}

void Control::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  errands_.clear();
}

}  // namespace setsuna
