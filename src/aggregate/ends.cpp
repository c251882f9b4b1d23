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
  void add(Value value, Instant time) override {
    if (!value_.get().is_null() && !Replaces()(time, time_)) return;
    value_.assign(value);
    time_ = time;
  }
  [[nodiscard]] Value result(std::string& /*scratch*/) const override { return value_.get(); }

  void save(std::string& out) const override {
    save_time(out, time_);
    append_key(out, value_.get());
  }
  void merge(std::string_view& saved) override {
    const Instant time = take_time(saved);
    if (const Value value = take_value(saved); !value.is_null()) add(value, time);
  }

 private:
  OwnedValue value_;
  Instant time_;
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
