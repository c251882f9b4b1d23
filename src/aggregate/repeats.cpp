#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "kinds.hpp"
#include "setsuna/record/key.hpp"

namespace setsuna {
namespace {

/// How often each text is in.
class Occurrences {
 public:
  // Each returns how often it is in afterwards.

  size_t add(const std::string& text) { return ++counts_[text]; }
  size_t remove(const std::string& text) {
    const auto entry = counts_.find(text);
    const size_t left = --entry->second;
    if (left == 0) counts_.erase(entry);
    return left;
  }

  [[nodiscard]] size_t distinct() const { return counts_.size(); }

 private:
  absl::flat_hash_map<std::string, size_t> counts_;
};

/// How often the most frequent value occurs. Values are the same if their texts are.
class MostRepeats final : public Aggregate {
 public:
  void add(Value value, Instant /*time*/) override {
    const size_t repeats = values_.add(to_text(value));
    if (repeats > reaching_.size()) reaching_.push_back(0);
    ++reaching_[repeats - 1];
  }

  void remove(Value oldest, Instant /*time*/) override {
    if (--reaching_[values_.remove(to_text(oldest))] == 0) reaching_.pop_back();
  }

  [[nodiscard]] Value result() const override {
    return Value(static_cast<int64_t>(reaching_.size()));
  }

 private:
  Occurrences values_;
  /// At n, how many values occur more than n times.
  std::vector<size_t> reaching_;
};

class CountDistinct final : public Aggregate {
 public:
  void add(Value value, Instant /*time*/) override { values_.add(key_of(value)); }
  void remove(Value oldest, Instant /*time*/) override { values_.remove(key_of(oldest)); }
  [[nodiscard]] Value result() const override {
    return Value(static_cast<int64_t>(values_.distinct()));
  }

 private:
  static std::string key_of(Value value) {
    std::string key;
    append_key(key, value);
    return key;
  }

  Occurrences values_;
};

}  // namespace

std::unique_ptr<Aggregate> make_most_repeats(Value /*setting*/) {
  return std::make_unique<MostRepeats>();
}

std::unique_ptr<Aggregate> make_count_distinct(Value /*setting*/) {
  return std::make_unique<CountDistinct>();
}

}  // namespace setsuna
