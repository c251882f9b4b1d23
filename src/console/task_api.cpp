#include "task_api.hpp"

#include <array>

#include "parameters.hpp"
#include "setsuna/base/json_document.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/json.hpp"

namespace setsuna {
namespace {

using Task = TaskList::Entry;

constexpr size_t longest_name = 200;

/// One request, on the engine thread.
struct Call {
  [[nodiscard]] const std::string* parameter(std::string_view name) const {
    return find_parameter(form, name);
  }

  /// All, or the one that the request names.
  [[nodiscard]] std::vector<Rollup*> rollups() const {
    std::vector<Rollup*> all = desk.rollups();
    const std::string* name = parameter("rollup");
    if (name == nullptr) return all;
    std::erase_if(all,
                  [&](const Rollup* each) { return !same_name(each->settings().name, *name); });
    if (all.empty()) throw Error("there is no rollup {}", excerpt(*name));
    return all;
  }

  [[nodiscard]] std::pair<Rollup&, Task&> task() const {
    const std::string* key = parameter("key");
    const std::string* sql = parameter("sql");
    if ((key == nullptr) == (sql == nullptr)) throw Error("give either sql or key");
    for (Rollup* rollup : rollups()) {
      TaskList& tasks = rollup->tasks();
      if (Task* found = key != nullptr ? tasks.find(*key) : tasks.find(*sql, spelling))
        return {*rollup, *found};
    }
    throw Error("there is no such task");
  }

  const Form& form;
  sql::Spelling spelling;
  Desk& desk;
  Json& reply;
  /// The reply waits for it, if it is set.
  std::future<bool>& reloaded;
};

void describe(const Task& task, Json& out) {
  out["key"] = task.key;
  out["saveAs"] = Rollup::save_names(task);
  out["sql"] = task.sql;
}

void add(const Call& call) {
  const std::string* sql = call.parameter("sql");
  const std::string* name = call.parameter("name");
  if (sql == nullptr) throw Error("it needs the parameter sql");
  if (name != nullptr && name->size() > longest_name)
    throw Error("the name is longer than the limit of {} bytes", longest_name);
  const std::vector<Rollup*> rollups = call.rollups();
  if (rollups.empty()) throw Error("the file has no <rollup> to hold it");
  const Task& task = rollups[0]->add(*sql, call.spelling, name, call.desk.now());
  describe(task, call.reply);
  if (task.state == Task::State::paused) call.reply["state"] = "paused";
  call.desk.commit();
}

template <Task::State state>
void set_state(const Call& call) {
  const auto [rollup, task] = call.task();
  if (state == Task::State::removed && task.is_fixed)
    throw Error("the configuration has this task: take it out there, or pause it");
  rollup.set_state(task, state, call.desk.now());
  call.desk.commit();
}

void list(const Call& call) {
  Json texts = Json::object();
  Json tasks = Json::array();
  for (Rollup* rollup : call.rollups()) {
    for (const Task& task : rollup->tasks().entries()) {
      if (task.state == Task::State::removed) continue;
      texts[task.key] = task.sql;
      Json& details = tasks.emplace_back();
      describe(task, details);
      details["name"] = task.name;
      details["rollup"] = rollup->settings().name;
      details["state"] = task.state == Task::State::paused ? "paused" : "running";
      details["fixed"] = task.is_fixed;
    }
  }
  call.reply["sql"] = std::move(texts);
  call.reply["tasks"] = std::move(tasks);
}

void rows(const Call& call) {
  Json& list = call.reply["rows"] = Json::array();
  std::set<std::string> ids;
  JsonRecordWriter writer;
  const auto [rollup, task] = call.task();
  for (const Batch& batch : rollup.latest_rows(task, call.desk.now())) {
    for (uint32_t index = 0; index < batch.view().size(); ++index) {
      if (!ids.emplace(batch.view().field(index, place_of(*batch.columns, "_id")).text).second)
        continue;
      std::string row;
      writer.append(row, {batch.columns, batch.view(), index});
      list.push_back(Json::parse(row, nullptr, false));
    }
  }
}

void stats(const Call& call) {
  Json& data = call.reply["data"];
  data["start_time"] = call.desk.started().time_since_epoch() / std::chrono::seconds(1);
  const std::vector<Rollup*> rollups = call.rollups();
  for (const auto& [name, counter] : RollupCounters::all) {
    int64_t sum = 0;
    for (const Rollup* rollup : rollups) sum += (rollup->counters().*counter).get();
    data[name] = sum;
  }
}

void reload(const Call& call) { call.reloaded = call.desk.reload_soon(); }

struct Action {
  std::string_view name;
  void (*perform)(const Call&);
  std::string_view parameters;
};

constexpr std::array actions{
    Action{"task/add", add, "sql name rollup"},
    Action{"task/list", list, "rollup"},
    Action{"task/remove", set_state<Task::State::removed>, "sql key rollup"},
    Action{"task/pause", set_state<Task::State::paused>, "sql key rollup"},
    Action{"task/start", set_state<Task::State::running>, "sql key rollup"},
    Action{"task/rows", rows, "sql key rollup"},
    Action{"server/stats", stats, "rollup"},
    Action{"server/reload", reload, ""}};

/// A stray one may be the rest of the SQL, after an `&` that was not encoded.
void check_parameters(const Action& action, const Form& form) {
  for (const auto& [name, value] : form) {
    if (std::ranges::count(split(action.parameters, " "), name) == 0)
      throw Error("{} has no parameter \"{}\"; it takes {}, in a form or the query", action.name,
                  excerpt(name), action.parameters.empty() ? "none" : action.parameters);
    if (std::ranges::count(form, name, &Form::value_type::first) > 1)
      throw Error("{} is given twice", name);
  }
}

}  // namespace

std::string answer_task_api(std::string_view action, const Form& form, sql::Spelling spelling,
                            Control& control) {
  Json reply{{"status", "ok"}};
  try {
    const auto* known = std::ranges::find(actions, action, &Action::name);
    if (known == actions.end()) throw Error("unknown action: {}", excerpt(action));
    check_parameters(*known, form);
    std::future<bool> reloaded;
    control.run([&](Desk& desk) { known->perform({form, spelling, desk, reply, reloaded}); });
    if (reloaded.valid() && !reloaded.get())
      throw Error("the file was not reloaded; the log says why");
  } catch (const Error& error) {
    reply = {{"status", "error"}, {"message", error.what()}};
  }
  return text_of(reply, 2) + "\n";
}

}  // namespace setsuna
