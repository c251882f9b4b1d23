#include "setsuna/record/number.hpp"

#include <cstdlib>

#include "setsuna/record/order.hpp"
#include "support/support.hpp"

namespace setsuna {
namespace {

TEST(FirstNumber, FollowsOneRule) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"10%", "10"},
      {"LEVEL=90", "90"},
      {"time=0.35ms", "0.35"},
      {"t=-5", "-5"},
      {"web-01", "1"},
      {"1e3", "1000"},
      {"９０", "90"},
      {"－１．５", "-1.5"},
      {"−3", "-3"},
      {"0.52,", "0.52"},
      {"89,95", "89.95"},
      {"0,123", "0.123"},
      {"1,234", "1234"},
      {"1.234,5", "1234.5"},
      {"007", "7"},
      {"1,234.5", "1234.5"},
      {"1,234,567", "1234567"},
      {"1.234.567", "1234567"},
      {"1.234", "1.234"},
      {"1234,567", "1234.567"},
      {"1,2,3", "1"},
      {"0.5,0.7", "0.5"},
      {"192.168.100.200", "192.168"},
      {".5", "0.5"},
      {"-.5", "-0.5"},
      {"v.5", "5"},
      {"+5", "5"},
      {"5.", "5"},
      {"2.5e-3s", "0.0025"},
      {"5em", "5"},
      {"--5", "5"},
      {"10:00:01", "10"},
      {"20時38分", "20"},
      {"9223372036854775807", "9223372036854775807"},
      {"id=-9007199254740993", "-9007199254740993"},
      {"2027-01-02 09:13:20.696", "1798881200.696"},
      {"2027-01-02T18:13:20+09:00", "1798881200"},
      {"2027-01-02T09:13:20Z", "1798881200"},
      {"2027-01-02", "1798848000"},
      {"2027-02-30", "2027"}};
  for (const auto& [text, expected] : cases)
    EXPECT_EQ(to_text(first_number(text)), expected) << text;
  for (const char* text : {"", "n/a", "-", ".", "e", "\xEF\xBC"})
    EXPECT_TRUE(first_number(text).is_null()) << text;
}

TEST(FirstNumber, RoundsAsTheCLibraryDoes) {
  Dice dice(1);
  for (int i = 0; i < 20'000; ++i) {
    const std::string text = fmt::format("{}{}.{:0{}}", dice.pick({"", "-"}), dice.below(2'000'000),
                                         dice.below(100'000), dice.below(14) + 1);
    ASSERT_EQ(first_number(text).real(), std::strtod(text.c_str(), nullptr)) << text;
    ASSERT_EQ(first_number("x=" + text + "%").real(), first_number(text).real()) << text;
  }
}

TEST(Order, PutsQuantitiesFirstAndTheRestInTextOrder) {
  const Texts sorted{"-5",
                     "007",
                     "7",
                     "9",
                     "9%",
                     "10",
                     "15%",
                     "1e3",
                     "1,234",
                     "",
                     "09:59:59",
                     "10:00:01",
                     "2027-01-02 09:13:20.696",
                     "db-2",
                     "n/a",
                     "web-1"};
  for (size_t i = 0; i < sorted.size(); ++i) {
    for (size_t j = 0; j < sorted.size(); ++j) {
      EXPECT_TRUE(compare_texts(sorted[i], sorted[j]) == (i <=> j))
          << sorted[i] << " " << sorted[j];
      EXPECT_TRUE((SortKey(Value(sorted[i])) <=> SortKey(Value(sorted[j]))) == (i <=> j))
          << sorted[i] << " " << sorted[j];
    }
  }
}

TEST(Order, TellsLargeIntegersFromTheirNearestReal) {
  EXPECT_EQ(holds(Value(int64_t{9007199254740993}), Relation::greater, Value(9007199254740992.0)),
            true);
  EXPECT_EQ(holds(Value("n/a"), Relation::unequal, Value(1.0)), std::nullopt);
}

}  // namespace
}  // namespace setsuna
