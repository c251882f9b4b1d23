#include <algorithm>
#include <array>
#include <cmath>

#include "exact_sum.hpp"
#include "kinds.hpp"
#include "setsuna/aggregate/saved.hpp"
#include "setsuna/base/fifo.hpp"
#include "setsuna/record/order.hpp"
#include "tally_of.hpp"

namespace setsuna {
namespace {

constexpr double milliseconds_per_second = 1000;

struct Sample {
  Value number;
  Instant time;
};

Value rate_of(std::vector<Sample> samples);

/// A counter's increase per second. After a fall it has started again from 0.
class Rate final : public Aggregate {
 public:
  void add(Value value, Instant time) override {
    const Sample sample{value, time};
    if (!samples_.empty()) count_step(samples_.back(), sample, 1);
    samples_.push_back(sample);
  }

  void remove(Value /*oldest*/, Instant /*time*/) override {
    const Sample oldest = samples_.front();
    samples_.pop_front();
    if (!samples_.empty()) count_step(oldest, samples_.front(), -1);
  }

  [[nodiscard]] Value result() const override {
    if (steps_back_ > 0) return result_in_order_of_time();
    if (samples_.empty() || samples_.back().time == samples_.front().time) return {};
    const Value per_millisecond =
        increase_.over((samples_.back().time - samples_.front().time).count());
    if (per_millisecond.is_null()) return {};
    return Value(per_millisecond.real() * milliseconds_per_second);
  }

 private:
  void count_step(const Sample& before, const Sample& after, int sign) {
    if (after.time < before.time) steps_back_ += sign;
    increase_.add(after.number, sign);
    if (compare_numbers(after.number, before.number) >= 0) increase_.add(before.number, -sign);
  }

  /// As when a subquery gives the last few rows newest first.
  [[nodiscard]] Value result_in_order_of_time() const {
    std::vector<Sample> samples(samples_.items().begin(), samples_.items().end());
    if (samples.back().time < samples.front().time) std::ranges::reverse(samples);
    return rate_of(std::move(samples));
  }

  Fifo<Sample> samples_;
  ExactSum increase_;
  int64_t steps_back_ = 0;
};

Value rate_of(std::vector<Sample> samples) {
  std::ranges::stable_sort(samples, {}, &Sample::time);
  Rate sorted;
  for (const auto& [number, time] : samples) sorted.add(number, time);
  return sorted.result();
}

/// A sample that comes late may show a fall between any two others, so all are kept.
class Samples final : public Tally {
 public:
  void add(Value value, Instant time) override { samples_.push_back({value, time}); }
  [[nodiscard]] Value result(std::string& /*scratch*/) const override { return rate_of(samples_); }

  void save(std::string& out) const override {
    save_integer(out, std::ssize(samples_));
    for (const auto& [number, time] : samples_) {
      append_key(out, number);
      save_time(out, time);
    }
  }
  void merge(std::string_view& saved) override {
    for (int64_t left = take_integer(saved); left > 0; --left)
      samples_.push_back({take_value(saved), take_time(saved)});
  }

 private:
  std::vector<Sample> samples_;
};

/// A double has 11 bits too few for a whole number.
std::array<double, 2> exact_parts(Value number) {
  if (!number.is_integer() || std::abs(number.real()) < 0x1p53) return {number.real(), 0};
  const int64_t low = number.integer() % 2048;
  return {static_cast<double>(number.integer() - low), static_cast<double>(low)};
}

/// Of the least-squares line. The sums are exact, so times far from 1970 lose nothing.
class Slope final : public Aggregate {
 public:
  void add(Value value, Instant time) override { change(value, time, 1); }
  void remove(Value oldest, Instant time) override { change(oldest, time, -1); }

  [[nodiscard]] Value result() const override {
    const double run = comoment(count_, time_squares_, times_, times_).high;
    if (run == 0 || out_of_range_ > 0) return {};
    const Wide rise = comoment(count_, products_, times_, values_);
    return Value(rise.over(run).high * milliseconds_per_second);
  }

  void save(std::string& out) const {
    for (const int64_t count : {count_, out_of_range_}) save_integer(out, count);
    for (const Expansion* sum : {&times_, &time_squares_, &values_, &products_}) sum->save(out);
  }
  void merge(std::string_view& saved) {
    for (int64_t* count : {&count_, &out_of_range_}) *count += take_integer(saved);
    for (Expansion* sum : {&times_, &time_squares_, &values_, &products_}) sum->merge(saved);
  }

 private:
  void change(Value number, Instant time, int sign) {
    if (std::abs(number.real()) > largest_factor) {
      out_of_range_ += sign;
      return;
    }
    const auto milliseconds = static_cast<double>(time.time_since_epoch().count());
    count_ += sign;
    times_.add(milliseconds * sign);
    time_squares_.add_product(milliseconds * sign, milliseconds);
    for (const double part : exact_parts(number)) {
      if (part == 0) continue;
      values_.add(part * sign);
      products_.add_product(milliseconds * sign, part);
    }
  }

  int64_t count_ = 0;
  int64_t out_of_range_ = 0;
  Expansion times_;
  Expansion time_squares_;
  Expansion values_;
  Expansion products_;
};

}  // namespace

std::unique_ptr<Aggregate> make_rate(Value /*setting*/) { return std::make_unique<Rate>(); }
std::unique_ptr<Aggregate> make_slope(Value /*setting*/) { return std::make_unique<Slope>(); }

std::unique_ptr<Tally> tally_rate(Value /*setting*/) { return std::make_unique<Samples>(); }
std::unique_ptr<Tally> tally_slope(Value /*setting*/) { return std::make_unique<TallyOf<Slope>>(); }

}  // namespace setsuna
