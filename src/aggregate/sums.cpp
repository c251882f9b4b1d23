#include <algorithm>
#include <cmath>

#include "exact_sum.hpp"
#include "kinds.hpp"
#include "setsuna/aggregate/saved.hpp"
#include "tally_of.hpp"

namespace setsuna {
namespace {

/// Counts its values, and passes each to `change` with 1 as it enters and -1 as it leaves.
template <typename Terms>
class Counted final : public Aggregate {
 public:
  void add(Value value, Instant /*time*/) override {
    ++count_;
    terms_.change(value, 1);
  }
  void remove(Value oldest, Instant /*time*/) override {
    --count_;
    terms_.change(oldest, -1);
  }
  [[nodiscard]] Value result() const override { return terms_.result(count_); }

  void save(std::string& out) const {
    save_integer(out, count_);
    terms_.save(out);
  }
  void merge(std::string_view& saved) {
    count_ += take_integer(saved);
    terms_.merge(saved);
  }

 private:
  Terms terms_;
  int64_t count_ = 0;
};

struct Count {
  static void change(Value /*value*/, int /*sign*/) {}
  static Value result(int64_t count) { return Value(count); }
  static void save(std::string& /*out*/) {}
  static void merge(std::string_view& /*saved*/) {}
};

struct Summed {
  void change(Value number, int sign) { sum.add(number, sign); }
  void save(std::string& out) const { sum.save(out); }
  void merge(std::string_view& saved) { sum.merge(saved); }

  ExactSum sum;
};

struct Sum : Summed {
  [[nodiscard]] Value result(int64_t count) const {
    if (count == 0) return {};
    const auto integer = sum.integer();
    return integer ? Value(*integer) : sum.over(1);
  }
};

struct Total : Summed {
  [[nodiscard]] Value result(int64_t /*count*/) const { return sum.over(1); }
};

struct Average : Summed {
  [[nodiscard]] Value result(int64_t count) const { return count == 0 ? Value() : sum.over(count); }
};

/// Of a sample.
struct Deviation {
  void change(Value number, int sign) {
    const double real = number.real();
    if (std::abs(real) > largest_factor) {
      out_of_range += sign;
    } else {
      sum.add(real * sign);
      squares.add_product(real * sign, real);
    }
  }

  [[nodiscard]] Value result(int64_t count) const {
    if (count < 2 || out_of_range > 0) return {};
    const auto n = static_cast<double>(count);
    const Wide spread = comoment(count, squares, sum, sum);
    return Value(std::sqrt(std::max(0.0, spread.over(n * (n - 1)).high)));
  }

  void save(std::string& out) const {
    save_integer(out, out_of_range);
    for (const Expansion* each : {&sum, &squares}) each->save(out);
  }
  void merge(std::string_view& saved) {
    out_of_range += take_integer(saved);
    for (Expansion* each : {&sum, &squares}) each->merge(saved);
  }

  Expansion sum;
  Expansion squares;
  int64_t out_of_range = 0;
};

}  // namespace

std::unique_ptr<Aggregate> make_count(Value /*setting*/) {
  return std::make_unique<Counted<Count>>();
}
std::unique_ptr<Aggregate> make_sum(Value /*setting*/) { return std::make_unique<Counted<Sum>>(); }
std::unique_ptr<Aggregate> make_total(Value /*setting*/) {
  return std::make_unique<Counted<Total>>();
}
std::unique_ptr<Aggregate> make_avg(Value /*setting*/) {
  return std::make_unique<Counted<Average>>();
}
std::unique_ptr<Aggregate> make_stddev(Value /*setting*/) {
  return std::make_unique<Counted<Deviation>>();
}

std::unique_ptr<Tally> tally_count(Value /*setting*/) {
  return std::make_unique<TallyOf<Counted<Count>>>();
}
std::unique_ptr<Tally> tally_sum(Value /*setting*/) {
  return std::make_unique<TallyOf<Counted<Sum>>>();
}
std::unique_ptr<Tally> tally_total(Value /*setting*/) {
  return std::make_unique<TallyOf<Counted<Total>>>();
}
std::unique_ptr<Tally> tally_avg(Value /*setting*/) {
  return std::make_unique<TallyOf<Counted<Average>>>();
}
std::unique_ptr<Tally> tally_stddev(Value /*setting*/) {
  return std::make_unique<TallyOf<Counted<Deviation>>>();
}

}  // namespace setsuna
