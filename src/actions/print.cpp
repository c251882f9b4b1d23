#include "kinds.hpp"
#include "setsuna/record/json.hpp"

namespace setsuna {
namespace {

class PrintAction final : public EventSink {
 public:
  explicit PrintAction(Printer& printer) : printer_(printer) {}

  void deliver(const Event& event) override {
    printer_.print([&](std::string& line) { writer_.append(line, event.record.record()); });
  }

 private:
  Printer& printer_;
  JsonRecordWriter writer_;
};

}  // namespace

std::unique_ptr<EventSink> make_print_action(const ActionSettings& settings,
                                             const ActionContext& context) {
  if (settings.script || settings.query) return nullptr;
  return std::make_unique<PrintAction>(context.printer);
}

}  // namespace setsuna
