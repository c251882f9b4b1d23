#include "setsuna/aggregate/aggregate.hpp"

#include <cmath>
#include <deque>

#include "setsuna/record/number.hpp"
#include "support/support.hpp"

namespace setsuna {
namespace {

/// An aggregate that is fed texts, as SQL would feed it fields.
class Sliding {
 public:
  explicit Sliding(std::string_view name, double setting = 3)
      : kind_(*find_aggregate(name)), aggregate_(kind_.make(Value(setting))) {}

  Sliding& add(const Texts& texts) {
    for (const std::string& text : texts) {
      const Value value = kind_.input(Value(texts_.emplace_back(text)));
      if (!value.is_null()) aggregate_->add(value, time_of(texts_.size() - 1));
    }
    return *this;
  }
  Sliding& drop() {
    if (const Value value = kind_.input(Value(texts_.front())); !value.is_null())
      aggregate_->remove(value, time_of(0));
    texts_.pop_front();
    ++dropped_;
    return *this;
  }

  [[nodiscard]] Texts texts() const { return {texts_.begin(), texts_.end()}; }
  [[nodiscard]] double real() const { return aggregate_->result().real(); }
  /// With every digit of a real.
  [[nodiscard]] std::string text() const {
    const Value result = aggregate_->result();
    if (result.is_null()) return "NULL";
    return result.type() == Value::Type::real ? fmt::format("{}", result.real()) : to_text(result);
  }

 private:
  /// They come two seconds apart.
  [[nodiscard]] Instant time_of(size_t place) const {
    return start_time + (dropped_ + static_cast<int64_t>(place)) * 2s;
  }

  int64_t dropped_ = 0;
  const AggregateKind& kind_;
  std::unique_ptr<Aggregate> aggregate_;
  std::deque<std::string> texts_;
};

TEST(Sums, DoNotDrift) {
  EXPECT_EQ(Sliding("avg").add(Texts(600, "90.1")).real(), 90.1);
  EXPECT_EQ(Sliding("avg").add(Texts(600, "0.123456789")).real(), 0.123456789);
  EXPECT_EQ(Sliding("avg").add(Texts(600, "1798881200.696")).real(), 1798881200.696);
  EXPECT_EQ(Sliding("stddev").add(Texts(600, "90.1")).real(), 0);
  EXPECT_EQ(Sliding("sum").add({"0.1", "0.2"}).real(), 0.3);
}

TEST(Sums, ForgetAHugeValueThatHasLeft) {
  for (const char* huge : {"1e18", "1000000000000000000", "1e200", "1e308", "-1e999"}) {
    EXPECT_EQ(Sliding("avg").add({huge, "0.1", "0.3"}).drop().real(), 0.2) << huge;
    EXPECT_EQ(Sliding("stddev").add({huge, "1", "2", "3"}).drop().real(), 1) << huge;
  }
}

TEST(Sums, KeepWholeNumbersWhole) {
  EXPECT_EQ(Sliding("sum").add({"9007199254740993", "2"}).text(), "9007199254740995");
  EXPECT_EQ(Sliding("sum").add(Texts(2, "9223372036854775807")).real(), 0x1p64);
}

TEST(Sums, FindASmallSpreadAroundALargeMean) {
  EXPECT_EQ(Sliding("stddev").add({"1000000000001", "1000000000002", "1000000000003"}).real(), 1);
}

TEST(Aggregates, GiveTheValuesThatTheirNamesPromise) {
  const Texts values{"4", "n/a", "10", "9%", "1", "4"};
  const std::vector<std::array<std::string, 3>> cases{
      {"count", "6", "0"},          {"sum", "28", "NULL"},      {"total", "28", "0"},
      {"avg", "5.6", "NULL"},       {"min", "1", "NULL"},       {"max", "10", "NULL"},
      {"nth_largest", "4", "NULL"}, {"median", "4", "NULL"},    {"first", "4", "NULL"},
      {"last", "4", "NULL"},        {"most_repeats", "2", "0"}, {"count_distinct", "5", "0"}};
  for (const auto& [name, expected, of_nothing] : cases) {
    EXPECT_EQ(Sliding(name).add(values).text(), expected) << name;
    EXPECT_EQ(Sliding(name).text(), of_nothing) << name;
  }
  EXPECT_DOUBLE_EQ(Sliding("stddev").add(values).real(), std::sqrt(14.3));
  EXPECT_DOUBLE_EQ(Sliding("percentile", 95).add(values).real(), 9.8);
  EXPECT_EQ(Sliding("percentile", 0).add(values).real(), 1);
  EXPECT_EQ(Sliding("percentile", 100).add(values).real(), 10);
}

TEST(Rate, CountsAcrossResets) {
  EXPECT_EQ(Sliding("rate").add({"100", "110", "130"}).text(), "7.5");
  EXPECT_EQ(Sliding("rate").add({"100", "110", "4", "n/a", "10"}).text(), "2.5");
  EXPECT_EQ(Sliding("rate").add({"100", "4", "10"}).drop().text(), "3");
  EXPECT_EQ(Sliding("rate").add({"9007199254740993", "9007199254740995"}).text(), "1");
  EXPECT_EQ(Sliding("rate").add({"100"}).text(), "NULL");
}

TEST(Slope, FitsALine) {
  EXPECT_EQ(Sliding("slope").add({"10", "7", "4"}).text(), "-1.5");
  EXPECT_EQ(Sliding("slope").add({"0", "3", "1", "4"}).text(), "0.5");
  EXPECT_EQ(Sliding("slope").add(Texts(600, "90.1")).text(), "0");
  EXPECT_EQ(Sliding("slope").add({"1e200", "1000000000001", "1000000000002"}).drop().text(), "0.5");
  EXPECT_EQ(Sliding("slope").add({"100000000000000000", "100000000000000003"}).text(), "1.5");
  EXPECT_EQ(Sliding("slope").add({"1"}).text(), "NULL");
}

TEST(Aggregates, DependOnlyOnTheValuesThatAreIn) {
  Dice dice(3);
  for (const AggregateKind& kind : aggregate_kinds()) {
    Sliding sliding(kind.name);
    for (int step = 0; step < 1500; ++step) {
      const bool growing = step / 150 % 2 == 0;
      if (sliding.texts().empty() || dice.one_in(4) != growing) {
        sliding.add({dice.one_in(2)
                         ? fmt::format("{}.{}", dice.below(200) - 50, dice.below(1'000'000'000))
                         : dice.pick({"1", "1.0", "7", "007", "9%", "n/a", "1e18", "-1e18", "1e-9",
                                      "0.1"})});
      } else {
        sliding.drop();
      }
      ASSERT_EQ(sliding.text(), Sliding(kind.name).add(sliding.texts()).text())
          << kind.name << " " << step;
    }
  }
}

}  // namespace
}  // namespace setsuna
