#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "kinds.hpp"

namespace setsuna {
namespace {

/// How often the most frequent value occurs. Values are the same if their texts are.
class MostRepeats final : public Aggregate {
 public:
  void add(Value value) override {
    const size_t repeats = ++repeats_[to_text(value)];
    if (repeats > reaching_.size()) reaching_.push_back(0);
    ++reaching_[repeats - 1];
  }

  void remove(Value oldest) override {
    const auto entry = repeats_.find(to_text(oldest));
    if (--reaching_[--entry->second] == 0) reaching_.pop_back();
    if (entry->second == 0) repeats_.erase(entry);
  }

  [[nodiscard]] Value result() const override {
    return Value(static_cast<int64_t>(reaching_.size()));
  }

 private:
  absl::flat_hash_map<std::string, size_t> repeats_;
  /// At n, how many values occur more than n times.
  std::vector<size_t> reaching_;
};

}  // namespace

std::unique_ptr<Aggregate> make_most_repeats(Value /*setting*/) {
  return std::make_unique<MostRepeats>();
}

}  // namespace setsuna
