#include <functional>

#include "kinds.hpp"
#include "setsuna/aggregate/saved.hpp"
#include "setsuna/base/fifo.hpp"

namespace setsuna {
namespace {

class First final : public Aggregate {
 public:
  void add(Value value, Instant /*time*/) override { values_.push_back(OwnedValue(value)); }
  void remove(Value /*oldest*/, Instant /*time*/) override { values_.pop_front(); }
  [[nodiscard]] Value result() const override {
    return values_.empty() ? Value() : values_.front().get();
  }

 private:
  Fifo<OwnedValue> values_;
};

class Last final : public Aggregate {
 public:
  void add(Value value, Instant /*time*/) override {
    newest_.assign(value);
    ++count_;
  }
  void remove(Value /*oldest*/, Instant /*time*/) override { --count_; }
  [[nodiscard]] Value result() const override { return count_ == 0 ? Value() : newest_.get(); }

 private:
  OwnedValue newest_;
  int64_t count_ = 0;
};

/// The value whose time `Replaces` all that came before.
template <typename Replaces>
class End final : public Tally {
 public:
  void add(Value value, Instant time) override { add_in_order(value, time, Instant()); }
  void add_in_order(Value value, Instant time, Instant arrival) override {
    if (!value_.get().is_null() &&
        !Replaces()(std::pair(time, arrival), std::pair(time_, arrival_)))
      return;
    value_.assign(value);
    time_ = time;
    arrival_ = arrival;
  }
  [[nodiscard]] Value result(std::string& /*scratch*/) const override { return value_.get(); }

  // Its time and its value. Before those may stand its arrival, which is not 0, and a NULL.
  void save(std::string& out) const override {
    if (arrival_ != Instant()) {
      save_time(out, arrival_);
      append_key(out, Value());
    }
    save_time(out, time_);
    append_key(out, value_.get());
  }
  void merge(std::string_view& saved) override {
    const Instant first = take_time(saved);
    if (const Value value = take_value(saved); !value.is_null()) return add(value, first);
    if (first == Instant()) return;
    const Instant time = take_time(saved);
    add_in_order(take_value(saved), time, first);
  }

 private:
  OwnedValue value_;
  Instant time_;
  Instant arrival_;
};

}  // namespace

std::unique_ptr<Aggregate> make_first(Value /*setting*/) { return std::make_unique<First>(); }
std::unique_ptr<Aggregate> make_last(Value /*setting*/) { return std::make_unique<Last>(); }

std::unique_ptr<Tally> tally_first(Value /*setting*/) {
  return std::make_unique<End<std::less<>>>();
}
std::unique_ptr<Tally> tally_last(Value /*setting*/) {
  return std::make_unique<End<std::greater_equal<>>>();
}

}  // namespace setsuna
