#include "kinds.hpp"
#include "setsuna/record/json.hpp"

namespace setsuna {
namespace {

class PrintAction final : public EventSink {
 public:
  explicit PrintAction(const ActionContext& context)
      : printer_(context.printer), counters_(context.counters) {}

  void deliver(const Event& event) override {
    printer_.print([&](std::string& line) { writer_.append(line, event.record.record()); });
    // With this action there is no other, and so no other thread that counts.
    counters_.succeeded.bump();
  }

 private:
  Printer& printer_;
  ActionCounters& counters_;
  JsonRecordWriter writer_;
};

}  // namespace

std::unique_ptr<EventSink> make_print_action(const ActionSettings& settings,
                                             const ActionContext& context) {
  if (settings.script || settings.query) return nullptr;
  return std::make_unique<PrintAction>(context);
}

}  // namespace setsuna
