#include <array>

#include "kinds.hpp"
#include "setsuna/record/batch_editor.hpp"
#include "setsuna/sql/record_test.hpp"
#include "verdicts.hpp"

namespace setsuna {
namespace {

using Tests = std::vector<std::unique_ptr<sql::RecordTest>>;

constexpr std::array where_keys{
    Option<Tests>{"condition", "SQL", "",
                  [](Tests& tests, std::string_view text) {
                    tests.push_back(std::make_unique<sql::RecordTest>(std::string(text)));
                  },
                  Option<Tests>::Use::repeatable}};

class WhereFilter final : public Filter {
 public:
  explicit WhereFilter(Tests tests) : tests_(std::move(tests)) {}

  void apply(Batch batch, FilterSink& sink) override {
    for (const auto& test : tests_) test->start(batch);
    Verdicts verdicts;
    std::vector<uint32_t> passed;
    size_t dropped = 0;
    for (uint32_t index = 0; index < batch.view().size(); ++index) {
      try {
        if (std::ranges::all_of(tests_, [&](const auto& test) { return test->passes(index); })) {
          passed.push_back(index);
        } else {
          ++dropped;
        }
      } catch (const Error& error) {
        if (!passed.empty()) verdicts.pass(editor_.select(batch, std::exchange(passed, {})));
        verdicts.fail(editor_.select(batch, std::array{index}),
                      fmt::format("the condition failed: {}", error.what()));
      }
    }
    if (passed.size() == batch.view().size()) return sink.pass(std::move(batch));
    if (!passed.empty()) verdicts.pass(editor_.select(batch, passed));
    sink.drop(dropped);
    verdicts.hand_to(sink);
  }

 private:
  Tests tests_;
  BatchEditor editor_;
};

}  // namespace

std::unique_ptr<Filter> make_where_filter(const Section& keys, Mistakes& mistakes) {
  Tests tests;
  read_keys(keys, where_keys, tests, mistakes);
  if (keys.entries.empty()) throw Error("it needs the key condition");
  return std::make_unique<WhereFilter>(std::move(tests));
}

}  // namespace setsuna
