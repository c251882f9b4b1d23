#include <absl/container/btree_map.h>

#include <cmath>
#include <functional>

#include "kinds.hpp"
#include "setsuna/aggregate/leaders.hpp"
#include "setsuna/base/error.hpp"
#include "setsuna/base/fifo.hpp"
#include "setsuna/record/order.hpp"

namespace setsuna {
namespace {

struct Smaller {
  bool operator()(Value a, Value b) const { return compare_numbers(a, b) < 0; }
};

/// Keeps only the values that no newer one beats, so the oldest of those is the best.
template <typename Better, Words words>
class Extreme final : public Aggregate {
 public:
  void add(Value value, Instant /*time*/) override {
    SortKey key(value, words);
    while (!candidates_.empty() && Better()(key, candidates_.back().key)) candidates_.pop_back();
    candidates_.push_back({std::move(key), added_++});
  }
  void remove(Value /*oldest*/, Instant /*time*/) override {
    if (candidates_.front().arrival == removed_++) candidates_.pop_front();
  }
  [[nodiscard]] Value result() const override {
    return candidates_.empty() ? Value() : candidates_.front().key.value();
  }

 private:
  struct Candidate {
    SortKey key;
    int64_t arrival;
  };

  Fifo<Candidate> candidates_;
  int64_t added_ = 0;
  int64_t removed_ = 0;
};

class NthLargest final : public Aggregate {
 public:
  // It keeps twice the leaders that it needs, so a rank that wanders is seldom out of reach.
  explicit NthLargest(Value setting)
      : rank_(to_rank(setting)), reach_(2 * rank_), leaders_(reach_, {}) {}

  bool adjust(Value setting) override {
    rank_ = to_rank(setting);
    return rank_ <= reach_;
  }

  void add(Value value, Instant /*time*/) override { leaders_.add({value, added_++}); }
  void remove(Value oldest, Instant /*time*/) override { leaders_.remove({oldest, removed_++}); }
  [[nodiscard]] Value result() const override {
    if (rank_ == 0 || leaders_.entries().size() < rank_) return {};
    return std::next(leaders_.entries().begin(), static_cast<int64_t>(rank_) - 1)->number;
  }

 private:
  struct Entry {
    Value number;
    int64_t arrival;
  };
  struct Larger {
    bool operator()(const Entry& a, const Entry& b) const {
      const auto order = compare_numbers(a.number, b.number);
      return order != 0 ? order > 0 : a.arrival > b.arrival;
    }
  };

  /// 0 for none.
  static size_t to_rank(Value setting) {
    const Value rank = to_number(setting);
    return rank.is_null() ? 0 : static_cast<size_t>(std::clamp(std::ceil(rank.real()), 1.0, 1e15));
  }

  size_t rank_;
  size_t reach_;
  Leaders<Entry, Larger> leaders_;
  int64_t added_ = 0;
  int64_t removed_ = 0;
};

/// Numbers in order. Measurements repeat a lot, so each is kept once, with a count.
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
  using Counts = absl::btree_map<Value, int64_t, Smaller>;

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
    const Value below = lower_.greatest();
    const double share = rank() - std::floor(rank());
    if (share == 0 || below.real() == upper_.least().real()) return below;
    return Value(std::lerp(below.real(), upper_.least().real(), share));
  }

 private:
  SortedNumbers& half_for(Value value) {
    return upper_.size() > 0 && !Smaller()(value, upper_.least()) ? upper_ : lower_;
  }

  /// From 0. There is at least one value.
  [[nodiscard]] double rank() const {
    return percent_ * static_cast<double>(lower_.size() + upper_.size() - 1) / 100;
  }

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

}  // namespace

std::unique_ptr<Aggregate> make_min(Value /*setting*/) {
  return std::make_unique<Extreme<std::less_equal<>, Words::last>>();
}

std::unique_ptr<Aggregate> make_max(Value /*setting*/) {
  return std::make_unique<Extreme<std::greater_equal<>, Words::first>>();
}

std::unique_ptr<Aggregate> make_nth_largest(Value setting) {
  return std::make_unique<NthLargest>(setting);
}

std::unique_ptr<Aggregate> make_median(Value /*setting*/) {
  return std::make_unique<Percentile>(50);
}

std::unique_ptr<Aggregate> make_percentile(Value setting) {
  const Value percent = to_number(setting);
  if (percent.is_null() || percent.real() < 0 || percent.real() > 100) {
    throw Error("the second argument of percentile() must be from 0 to 100");
  }
  return std::make_unique<Percentile>(percent.real());
}

}  // namespace setsuna
