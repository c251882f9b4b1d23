#include <cmath>
#include <functional>

#include "kinds.hpp"
#include "setsuna/aggregate/leaders.hpp"
#include "setsuna/aggregate/saved.hpp"
#include "setsuna/base/fifo.hpp"
#include "setsuna/record/order.hpp"

namespace setsuna {
namespace {

/// 0 for none.
size_t to_rank(Value setting) {
  const Value rank = to_number(setting);
  return rank.is_null() ? 0 : static_cast<size_t>(std::clamp(std::ceil(rank.real()), 1.0, 1e15));
}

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

  size_t rank_;
  size_t reach_;
  Leaders<Entry, Larger> leaders_;
  int64_t added_ = 0;
  int64_t removed_ = 0;
};

template <typename Better, Words words>
class Best final : public Tally {
 public:
  void add(Value value, Instant /*time*/) override {
    if (SortKey key(value, words); !best_ || Better()(key, *best_)) best_ = std::move(key);
  }
  [[nodiscard]] Value result(std::string& /*scratch*/) const override { return value(); }

  void save(std::string& out) const override { append_key(out, value()); }
  void merge(std::string_view& saved) override {
    if (const Value other = take_value(saved); !other.is_null()) add(other, {});
  }

 private:
  [[nodiscard]] Value value() const { return best_ ? best_->value() : Value(); }

  std::optional<SortKey> best_;
};

/// Keeps the largest numbers in a heap, with the least of them on top.
class Largest final : public Tally {
 public:
  explicit Largest(Value setting) : rank_(to_rank(setting)) {}

  void add(Value value, Instant /*time*/) override {
    const auto is_larger = [](Value a, Value b) { return compare_numbers(a, b) > 0; };
    heap_.push_back(value);
    std::ranges::push_heap(heap_, is_larger);
    if (heap_.size() <= rank_) return;
    std::ranges::pop_heap(heap_, is_larger);
    heap_.pop_back();
  }
  [[nodiscard]] Value result(std::string& /*scratch*/) const override {
    return heap_.empty() || heap_.size() < rank_ ? Value() : heap_.front();
  }

  void save(std::string& out) const override {
    save_integer(out, std::ssize(heap_));
    for (const Value number : heap_) append_key(out, number);
  }
  void merge(std::string_view& saved) override {
    for (int64_t left = take_integer(saved); left > 0; --left) add(take_value(saved), {});
  }

 private:
  size_t rank_;
  std::vector<Value> heap_;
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

std::unique_ptr<Tally> tally_min(Value /*setting*/) {
  return std::make_unique<Best<std::less<>, Words::last>>();
}
std::unique_ptr<Tally> tally_max(Value /*setting*/) {
  return std::make_unique<Best<std::greater<>, Words::first>>();
}
std::unique_ptr<Tally> tally_nth_largest(Value setting) {
  return std::make_unique<Largest>(setting);
}

}  // namespace setsuna
