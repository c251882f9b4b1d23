#include <array>

#include "kinds.hpp"
#include "setsuna/record/awaited_columns.hpp"
#include "setsuna/record/batch_editor.hpp"
#include "setsuna/sql/formulas.hpp"
#include "verdicts.hpp"

namespace setsuna {
namespace {

using Tests = std::unique_ptr<sql::Formulas>;

constexpr std::array where_keys{Option<Tests>{
    "condition", "SQL", "",
    [](Tests& tests, std::string_view text) { tests->add_condition(std::string(text)); },
    Option<Tests>::Use::repeatable}};

class WhereFilter final : public Filter {
 public:
  explicit WhereFilter(Tests tests) : tests_(std::move(tests)) {}

  [[nodiscard]] bool drops_records() const override { return true; }

  void apply(Batch batch, FilterSink& sink) override {
    awaited_.see(batch);
    tests_->start(batch);
    Verdicts verdicts;
    std::vector<uint32_t> passed;
    size_t dropped = 0;
    for (uint32_t index = 0; index < batch.view().size(); ++index) {
      try {
        if (tests_->passes(index)) {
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
  AwaitedColumns awaited_{"where", tests_->named_columns()};
  BatchEditor editor_;
};

}  // namespace

std::unique_ptr<Filter> make_where_filter(const Section& keys, Mistakes& mistakes) {
  Tests tests = std::make_unique<sql::Formulas>();
  read_keys(keys, where_keys, tests, mistakes);
  if (keys.entries.empty()) throw Error("it needs the key condition");
  return std::make_unique<WhereFilter>(std::move(tests));
}

}  // namespace setsuna
