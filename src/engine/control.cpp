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
  Errand errand([work = std::move(work)](Desk& desk) -> Failure {
    try {
      work(desk);
      return std::nullopt;
    } catch (const Error& error) {
      return error.what();
    } catch (const OutputClosed&) {
      return ending;
    }
  });
  std::future<Failure> done = errand.get_future();
  {
    const std::lock_guard lock(mutex_);
    if (is_closed_) throw Error("{}", ending);
    errands_.push_back(std::move(errand));
  }
  wake_();
  try {
    if (const Failure failure = done.get()) throw Error("{}", *failure);
  } catch (const std::future_error&) {
    throw Error("{}", ending);
  }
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
  std::vector<Errand> errands = std::exchange(errands_, {});
  lock.unlock();
  for (Errand& errand : errands) errand(desk);
}

void Control::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  errands_.clear();
}

}  // namespace setsuna
