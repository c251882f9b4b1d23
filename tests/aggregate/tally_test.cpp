#include <random>

#include "setsuna/aggregate/aggregate.hpp"
#include "support/support.hpp"

namespace setsuna {
namespace {

using Samples = std::vector<std::pair<std::string, Instant>>;

/// No two have the same time, and they are in its order.
Samples make_samples(std::mt19937& random) {
  const Texts odd{"n/a", "9%", "1e300", "-1e300", "9223372036854775807", "0.1234567891", "007"};
  Samples samples(random() % 30);
  for (int64_t second = 0; auto& [text, time] : samples) {
    text = random() % 8 == 0 ? odd[random() % odd.size()]
                             : fmt::format("{}", (static_cast<double>(random() % 40) - 10) / 4);
    time = start_time + ++second * 1s;
  }
  return samples;
}

template <typename Summary>
void add(Summary& summary, const AggregateKind& kind,
         std::span<const Samples::value_type> samples) {
  for (const auto& [text, time] : samples) {
    if (const Value value = kind.input(Value(text)); !value.is_null()) summary.add(value, time);
  }
}

TEST(Tally, GivesWhatItsAggregateDoesInAnyOrderAndFromSavedParts) {
  std::mt19937 random(8);
  const Value setting(int64_t{3});
  for (int round = 0; round < 300; ++round) {
    for (const AggregateKind& kind : aggregate_kinds()) {
      Samples samples = make_samples(random);
      const auto aggregate = kind.make(setting);
      add(*aggregate, kind, samples);

      std::ranges::shuffle(samples, random);
      const size_t cut = random() % (samples.size() + 1);
      std::string saved;
      for (const auto part : {std::span(samples).first(cut), std::span(samples).subspan(cut)}) {
        const auto tally = kind.make_tally(setting);
        add(*tally, kind, part);
        tally->save(saved);
      }
      const auto whole = kind.make_tally(setting);
      for (std::string_view rest = saved; !rest.empty();) whole->merge(rest);

      std::string scratch;
      ASSERT_EQ(to_text(whole->result(scratch)), to_text(aggregate->result()))
          << kind.name << " in round " << round;
    }
  }
}

}  // namespace
}  // namespace setsuna
