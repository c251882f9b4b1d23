#include <array>

#include "kinds.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/base/text.hpp"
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

/// Reports the names that no record has had for a while, or by the end: they may be misspelled.
class AwaitedColumns {
 public:
  explicit AwaitedColumns(const Tests& tests) {
    for (const auto& test : tests)
      std::ranges::copy(test->named_columns(), std::back_inserter(names_));
  }
  AwaitedColumns(const AwaitedColumns&) = delete;
  AwaitedColumns& operator=(const AwaitedColumns&) = delete;
  ~AwaitedColumns() {
    if (last_) tell();
  }

  void see(const Batch& batch) {
    if (names_.empty()) return;
    if (!last_) deadline_ = batch.view().time(0) + patience;
    last_ = batch.columns;
    std::erase_if(names_, [&](const std::string& name) {
      return has_name(*last_, name) || has_name(*last_, name.substr(0, name.find('.')));
    });
    if (batch.view().time(0) >= deadline_) tell();
  }

 private:
  static constexpr Duration patience = std::chrono::seconds(10);

  void tell() {
    for (const std::string& name : std::exchange(names_, {})) {
      report(
          fmt::format("warning: where: no record has had {}, so it is NULL\n  {}The last has: {}",
                      name, did_you_mean(name, *last_), excerpt(join(*last_, " "))));
    }
  }

  Columns names_;
  std::shared_ptr<const Columns> last_;
  Instant deadline_;
};

class WhereFilter final : public Filter {
 public:
  explicit WhereFilter(Tests tests) : tests_(std::move(tests)) {}

  [[nodiscard]] bool drops_records() const override { return true; }

  void apply(Batch batch, FilterSink& sink) override {
    awaited_.see(batch);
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
  AwaitedColumns awaited_{tests_};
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
