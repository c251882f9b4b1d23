#include "kinds.hpp"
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

}  // namespace

std::unique_ptr<Aggregate> make_first(Value /*setting*/) { return std::make_unique<First>(); }
std::unique_ptr<Aggregate> make_last(Value /*setting*/) { return std::make_unique<Last>(); }

}  // namespace setsuna
