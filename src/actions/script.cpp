#include "kinds.hpp"
#include "script_runner.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/csv.hpp"
#include "setsuna/record/json.hpp"

namespace setsuna {
namespace {

/// Linux allows one argument or variable 128 KiB, with its closing zero.
constexpr size_t longest_word = 128 * 1024UL - 1;

/// With `-` for a value that a program cannot be given.
std::string word_for(std::string prefix, std::string_view value) {
  const bool fits =
      prefix.size() + value.size() <= longest_word && value.find('\0') == std::string::npos;
  return std::move(prefix.append(fits ? value : "-"));
}

state::Note note_of(const ScriptRunner::Job& job) {
  state::Note note{job.argument, job.input, job.lane ? "in " + *job.lane : ""};
  note.insert(note.end(), job.variables.begin(), job.variables.end());
  return note;
}

ScriptRunner::Job job_of(const std::string& entry, const state::Note& note) {
  const std::string& lane = note.at(2);
  return {note[0],
          note[1],
          {note.begin() + 3, note.end()},
          lane.empty() ? std::nullopt : std::optional(lane.substr(3)),
          entry};
}

class ScriptAction final : public EventSink {
 public:
  ScriptAction(const ActionSettings& settings, Command command, const ActionContext& context)
      : line_(*settings.script),
        form_(settings.argument),
        printer_(context.printer),
        journal_(context, "script"),
        runner_(std::move(command), settings.jobs, settings.script_timeout, context.counters,
                journal_) {}

  [[nodiscard]] bool wants_rows() const override { return true; }

  void deliver(const Event& event) override {
    ScriptRunner::Job job;
    if (form_ == ActionSettings::Argument::csv) {
      append_csv(job.argument, event.record.record());
    } else {
      JsonRecordWriter().append(job.argument, event.record.record());
    }
    job.argument = word_for("", job.argument);
    job.variables = {word_for("SETSUNA_RULE=", event.rule),
                     word_for("SETSUNA_STATE=", name_of(event.state)),
                     word_for("SETSUNA_KEY=", event.key.value_or(""))};
    if (event.is_ordered) job.lane = event.key.value_or("");
    append_json(job.input, event);
    job.input += '\n';
    job.outcome = event.outcome_of("script");
    job.entry = journal_.add([&] { return note_of(job); });

    if (printer_.debugging()) printer_.debug(event.time, "-event", line_ + " " + job.argument);
    // The runner may make us wait.
    printer_.flush();
    runner_.run(std::move(job));
  }

  void resume(const Running& running) override {
    for (const auto& [entry, note] : journal_.entries()) {
      ScriptRunner::Job job = job_of(entry, note);
      if (running.contains(entry)) job.end_elsewhere = running.at(entry);
      runner_.run(std::move(job));
    }
  }

  void retire(Running& running) override {
    if (journal_.has_heir()) runner_.hand_over(running);
  }

  bool finish() override { return runner_.finish(); }
  void abandon(Haste haste) override { runner_.abandon(haste == Haste::end_now); }

 private:
  std::string line_;
  ActionSettings::Argument form_;
  Printer& printer_;
  Journal journal_;
  ScriptRunner runner_;
};

}  // namespace

void add_script_action(const ActionSettings& settings, const ActionContext& context,
                       Actions& actions) {
  if (!settings.script) return;
  Command command = at_place("-event", [&] { return find_command(*settings.script); });
  actions.push_back(std::make_unique<ScriptAction>(settings, std::move(command), context));
}

}  // namespace setsuna
