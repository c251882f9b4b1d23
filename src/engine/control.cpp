#include "setsuna/engine/control.hpp"

#include "setsuna/engine/run.hpp"

namespace setsuna {

void Control::run(Work work) {
  Errand errand(std::move(work));
  std::future<void> done = errand.get_future();
  {
    const std::lock_guard lock(mutex_);
    if (is_closed_) throw Error("setsuna is ending");
    errands_.push_back(std::move(errand));
  }
  wake_();
  try {
    done.get();
  } catch (const std::future_error&) {
    throw Error("setsuna is ending");
  } catch (const OutputClosed&) {
    throw Error("setsuna is ending, as nobody reads its output");
  }
}

void Control::serve(Desk& desk) {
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
