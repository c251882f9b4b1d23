#include "support/events.hpp"

namespace setsuna {
namespace {

TEST(Trigger, HasEachOperator) {
  const auto records = values("9 10 10.0 LEVEL=90 n/a abc");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"V < 10", "0"},       {"v<=10", "0 1 2"},
      {"V> 10", "3"},        {"V >=10%", "1 2 3"},
      {"V = 10", "1"},       {"V != 10", "0 2 3 4 5"},
      {"V = 'n/a'", "4"},    {"V=LEVEL=90", "3"},
      {"V like 0", "1 2 3"}, {"V NOT  LIKE 0", "0 4 5"},
      {"V like ABC", ""},    {"V like %", ""},
      {"V ~ ^\\d+$", "0 1"}, {"V !~ \\d", "4 5"},
      {"PKEYIDX > 4", "5"},  {R"("v" = "abc")", "5"}};
  for (const auto& [trigger, expected] : cases)
    EXPECT_EQ(matches({{trigger}}, records), expected) << trigger;
}

TEST(Trigger, ComparesWholeNumbersExactly) {
  EXPECT_EQ(matches({{"V > 9007199254740992"}}, values("9007199254740992 9007199254740993")), "1");
}

TEST(Trigger, RefusesWhatItCannotMean) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"V", "expected COLUMN OP VALUE"},
      {"V likes a", "expected COLUMN OP VALUE"},
      {"V >", "value is missing"},
      {"V > high", "has none"},
      {"V => 5", "not an operator"},
      {"V ~ (", "bad regular expression"},
      {"V > 1 and K < 2", "repeat the option"},
      {"VV = 1", "did you mean V?"}};
  for (const auto& refused : cases) {
    EXPECT_THAT(error_of([&] { matches({{refused.first}}, values("1")); }),
                HasSubstr(refused.second));
  }
}

}  // namespace
}  // namespace setsuna
