#include <absl/container/btree_map.h>

#include <cmath>

#include "kinds.hpp"
#include "setsuna/aggregate/saved.hpp"
#include "setsuna/base/error.hpp"
#include "setsuna/record/order.hpp"

namespace setsuna {
namespace {

struct Smaller {
  bool operator()(Value a, Value b) const { return compare_numbers(a, b) < 0; }
};

/// Measurements repeat a lot, so each is kept once, with a count.
using Counts = absl::btree_map<Value, int64_t, Smaller>;

double to_percent(Value setting) {
  const Value percent = to_number(setting);
  if (percent.is_null() || percent.real() < 0 || percent.real() > 100)
    throw Error("the second argument of percentile() must be from 0 to 100");
  return percent.real();
}

/// From 0. There is at least one value.
double rank_of(double percent, size_t values) {
  return percent * static_cast<double>(values - 1) / 100;
}

/// The value at a rank, from those at the whole ranks around it.
Value interpolate(double rank, Value below, Value above) {
  const double share = rank - std::floor(rank);
  if (share == 0 || below.real() == above.real()) return below;
  return Value(std::lerp(below.real(), above.real(), share));
}

class SortedNumbers {
 public:
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] Value least() const { return counts_.begin()->first; }
  [[nodiscard]] Value greatest() const { return counts_.rbegin()->first; }

  void add(Value number) {
    ++size_;
    ++counts_[number];
  }
  void remove(Value number) { take(counts_.find(number)); }

  // Each moves one number to the near end of a neighbour.

  void pass_up(SortedNumbers& above) {
    above.put(above.counts_.begin(), take(std::prev(counts_.end())));
  }
  void pass_down(SortedNumbers& below) { below.put(below.counts_.end(), take(counts_.begin())); }

 private:
  void put(Counts::iterator near, Value number) {
    ++size_;
    ++counts_.try_emplace(near, number)->second;
  }

  Value take(Counts::iterator place) {
    const Value number = place->first;
    --size_;
    if (--place->second == 0) counts_.erase(place);
    return number;
  }

  Counts counts_;
  size_t size_ = 0;
};

/// Interpolates between the two nearest ranks, which are the inner ends of two sorted halves.
class Percentile final : public Aggregate {
 public:
  explicit Percentile(double percent) : percent_(percent) {}

  void add(Value value, Instant /*time*/) override {
    half_for(value).add(value);
    balance();
  }
  void remove(Value oldest, Instant /*time*/) override {
    half_for(oldest).remove(oldest);
    balance();
  }
  [[nodiscard]] Value result() const override {
    if (lower_.size() == 0) return {};
    return interpolate(rank(), lower_.greatest(),
                       upper_.size() > 0 ? upper_.least() : lower_.greatest());
  }

 private:
  SortedNumbers& half_for(Value value) {
    return upper_.size() > 0 && !Smaller()(value, upper_.least()) ? upper_ : lower_;
  }

  [[nodiscard]] double rank() const { return rank_of(percent_, lower_.size() + upper_.size()); }

  void balance() {
    if (lower_.size() + upper_.size() == 0) return;
    const size_t wanted = static_cast<size_t>(rank()) + 1;
    while (lower_.size() > wanted) lower_.pass_up(upper_);
    while (lower_.size() < wanted) upper_.pass_down(lower_);
  }

  double percent_;
  SortedNumbers lower_;
  SortedNumbers upper_;
};

class Ranked final : public Tally {
 public:
  explicit Ranked(double percent) : percent_(percent) {}

  void add(Value value, Instant /*time*/) override { add_times(value, 1); }
  [[nodiscard]] Value result(std::string& /*scratch*/) const override {
    if (counts_.empty()) return {};
    const double rank = rank_of(percent_, static_cast<size_t>(size_));
    return interpolate(rank, at(static_cast<int64_t>(rank)), at(static_cast<int64_t>(rank) + 1));
  }

  void save(std::string& out) const override {
    save_integer(out, static_cast<int64_t>(counts_.size()));
    for (const auto& [number, count] : counts_) {
      append_key(out, number);
      save_integer(out, count);
    }
  }
  void merge(std::string_view& saved) override {
    for (int64_t left = take_integer(saved); left > 0; --left) {
      const Value number = take_value(saved);
      add_times(number, take_integer(saved));
    }
  }

 private:
  void add_times(Value number, int64_t count) {
    counts_[number] += count;
    size_ += count;
  }

  /// Or the greatest.
  [[nodiscard]] Value at(int64_t rank) const {
    for (const auto& [number, count] : counts_) {
      if ((rank -= count) < 0) return number;
    }
    return counts_.rbegin()->first;
  }

  double percent_;
  Counts counts_;
  int64_t size_ = 0;
};

}  // namespace

std::unique_ptr<Aggregate> make_median(Value /*setting*/) {
  return std::make_unique<Percentile>(50);
}
std::unique_ptr<Aggregate> make_percentile(Value setting) {
  return std::make_unique<Percentile>(to_percent(setting));
}

std::unique_ptr<Tally> tally_median(Value /*setting*/) { return std::make_unique<Ranked>(50); }
std::unique_ptr<Tally> tally_percentile(Value setting) {
  return std::make_unique<Ranked>(to_percent(setting));
}

}  // namespace setsuna
