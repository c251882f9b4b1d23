#include "kinds.hpp"
#include "setsuna/base/command.hpp"
#include "setsuna/base/report.hpp"

namespace setsuna {
namespace {

/// Prints the event that a script would read.
class DryRunAction final : public EventSink {
 public:
  explicit DryRunAction(const ActionContext& context)
      : printer_(context.printer), counters_(context.counters) {}

  [[nodiscard]] bool wants_rows() const override { return true; }

  void deliver(const Event& event) override {
    printer_.print([&](std::string& line) { append_json(line, event); });
    counters_.succeeded.bump();
  }

 private:
  Printer& printer_;
  ActionCounters& counters_;
};

}  // namespace

std::unique_ptr<EventSink> make_dry_run_action(const ActionSettings& settings,
                                               const ActionContext& context) {
  try {
    if (settings.script) find_command(*settings.script);
  } catch (const Error& error) {
    report(fmt::format("warning: without --dry-run, -event would be refused: {}", error.what()));
  }
  return std::make_unique<DryRunAction>(context);
}

}  // namespace setsuna
