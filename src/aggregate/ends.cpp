#include <deque>

#include "kinds.hpp"

namespace setsuna {
namespace {

class First final : public Aggregate {
 public:
  void add(Value value) override { values_.emplace_back(value); }
  void remove(Value /*oldest*/) override { values_.pop_front(); }
  [[nodiscard]] Value result() const override {
    return values_.empty() ? Value() : values_.front().get();
  }

 private:
  std::deque<OwnedValue> values_;
};

class Last final : public Aggregate {
 public:
  void add(Value value) override {
    newest_.assign(value);
    ++count_;
  }
  void remove(Value /*oldest*/) override { --count_; }
  [[nodiscard]] Value result() const override { return count_ == 0 ? Value() : newest_.get(); }

 private:
  OwnedValue newest_;
  int64_t count_ = 0;
};

}  // namespace

std::unique_ptr<Aggregate> make_first(Value /*setting*/) { return std::make_unique<First>(); }
std::unique_ptr<Aggregate> make_last(Value /*setting*/) { return std::make_unique<Last>(); }

}  // namespace setsuna
