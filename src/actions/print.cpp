#include "kinds.hpp"
#include "setsuna/record/json.hpp"

namespace setsuna {
namespace {

class PrintAction final : public EventSink {
 public:
  PrintAction(Printed printed, const ActionContext& context)
      : printed_(printed), printer_(context.printer), counters_(context.counters) {}

  [[nodiscard]] bool wants_rows() const override { return printed_ == Printed::event; }

  void deliver(const Event& event) override {
    printer_.print([&](std::string& line) {
      printed_ == Printed::event ? append_json(line, event)
                                 : writer_.append(line, event.record.record());
    });
    // With this action there is no other, and so no other thread that counts.
    counters_.succeeded.bump();
    event.outcome_of("print").tell(Outcome::State::succeeded);
  }

 private:
  Printed printed_;
  Printer& printer_;
  ActionCounters& counters_;
  JsonRecordWriter writer_;
};

}  // namespace

std::unique_ptr<EventSink> make_print_action(Printed printed, const ActionContext& context) {
  return std::make_unique<PrintAction>(printed, context);
}

}  // namespace setsuna
