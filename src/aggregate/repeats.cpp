#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "kinds.hpp"
#include "setsuna/aggregate/saved.hpp"
#include "setsuna/record/json.hpp"
#include "setsuna/record/key.hpp"

namespace setsuna {
namespace {

using Counts = absl::flat_hash_map<std::string, size_t>;

/// It lasts until the next call.
const std::string& key_of(Value value) {
  thread_local std::string key;
  append_key(key.erase(), value);
  return key;
}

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
  Counts counts_;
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
  Occurrences values_;
};

/// Counts each value by its key, and has `summarize` make the result of that.
template <Value (*summarize)(const Counts&, std::string&)>
class ByValue final : public Tally {
 public:
  void add(Value value, Instant /*time*/) override { ++counts_[key_of(value)]; }
  [[nodiscard]] Value result(std::string& scratch) const override {
    return summarize(counts_, scratch);
  }

  void save(std::string& out) const override {
    save_integer(out, static_cast<int64_t>(counts_.size()));
    for (const auto& [key, count] : counts_) save_integer(out += key, static_cast<int64_t>(count));
  }
  void merge(std::string_view& saved) override {
    for (int64_t left = take_integer(saved); left > 0; --left) {
      size_t& count = counts_[key_of(take_value(saved))];
      count += static_cast<size_t>(take_integer(saved));
    }
  }

 private:
  Counts counts_;
};

Value value_of(std::string_view key) { return take_value(key); }

std::map<std::string, size_t> by_text(const Counts& counts) {
  std::map<std::string, size_t> texts;
  for (const auto& [key, count] : counts) texts[to_text(value_of(key))] += count;
  return texts;
}

Value count_values(const Counts& counts, std::string& /*scratch*/) {
  return Value(static_cast<int64_t>(counts.size()));
}

Value count_most(const Counts& counts, std::string& /*scratch*/) {
  size_t most = 0;
  for (const auto& [text, count] : by_text(counts)) most = std::max(most, count);
  return Value(static_cast<int64_t>(most));
}

Value list_values(const Counts& counts, std::string& json) {
  std::vector<std::string_view> keys;
  for (const auto& [key, count] : counts) keys.emplace_back(key);
  std::ranges::sort(keys, [](auto a, auto b) { return compare_keys(a, b) < 0; });
  json = "[";
  for (const std::string_view key : keys)
    append_json(json += json.size() > 1 ? "," : "", value_of(key));
  return Value(json += ']');
}

Value list_counts(const Counts& counts, std::string& json) {
  json = "{";
  for (const auto& [text, count] : by_text(counts)) {
    append_json_key(json, text);
    json += std::to_string(count);
  }
  return Value(json += '}');
}

}  // namespace

std::unique_ptr<Aggregate> make_most_repeats(Value /*setting*/) {
  return std::make_unique<MostRepeats>();
}

std::unique_ptr<Aggregate> make_count_distinct(Value /*setting*/) {
  return std::make_unique<CountDistinct>();
}

std::unique_ptr<Tally> tally_most_repeats(Value /*setting*/) {
  return std::make_unique<ByValue<count_most>>();
}
std::unique_ptr<Tally> tally_count_distinct(Value /*setting*/) {
  return std::make_unique<ByValue<count_values>>();
}
std::unique_ptr<Tally> tally_list(Value /*setting*/) {
  return std::make_unique<ByValue<list_values>>();
}
std::unique_ptr<Tally> tally_listcount(Value /*setting*/) {
  return std::make_unique<ByValue<list_counts>>();
}

}  // namespace setsuna
