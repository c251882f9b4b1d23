#include "page_api.hpp"

#include "log_api.hpp"
#include "measures.hpp"
#include "node_api.hpp"
#include "parameters.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/engine/dossier.hpp"
#include "task_api.hpp"

namespace setsuna {
namespace {

using Topic = share::Card::Topic;

/// One for each part that has the role.
Json list_role(const Survey& survey, const Role& role) {
  Json list = Json::array();
  for (const auto& [profile, counters, card] : survey.parts()) {
    if ((profile.*role.title).empty()) continue;
    Json& entry = list.emplace_back(Json{{"pid", profile.pid}, {"name", profile.*role.title}});
    if (role.title == &share::Profile::rule_name) entry["condition"] = profile.rule;
    for (const Measure& measure : role.measures) entry[measure.name] = measure.read(counters);
  }
  return list;
}

Json list_processes(const Survey& survey) {
  Json list = Json::array();
  std::set<int> listed;
  for (const auto& [profile, counters, card] : survey.parts()) {
    if (!listed.insert(profile.pid).second) continue;
    Json dossier =
        card != nullptr ? survey.dossier(*card, Topic::process) : Json::parse(write_dossier());
    if (dossier.is_object()) dossier.erase("rule");
    list.push_back({{"pid", profile.pid},
                    {"started", json_of(profile.started)},
                    {"dossier", std::move(dossier)}});
  }
  return list;
}

}  // namespace

PageApi::PageApi(Control& control, const StopFlag& stop)
    : control_(control), stop_(stop), history_(control, stop), streams_(control, stop) {}

std::string PageApi::answer(std::string_view action, const Form& form) {
  try {
    return perform(action, form);
  } catch (const Error& error) {
    return text_of({{"status", "error"}, {"message", error.what()}});
  }
}

std::string PageApi::perform(std::string_view action, const Form& form) {
  if (action == "overview") return text_of(overview(form));
  if (action == "rule") return text_of(rule(form));
  if (action == "streams") return streams_.list();
  if (action == "series")
    return streams_.series(parameter(form, "stream"), parameter(form, "column"),
                           Duration(number_parameter(form, "step", 1, INT32_MAX)));
  if (action == "sql") return streams_.rows(parameter(form, "sql"));
  if (action == "csv") return streams_.csv(parameter(form, "sql"));
  const auto exhibit = control_.exhibit();
  if (action == "nodes") return text_of(list_nodes(*exhibit));
  const LogRequest logs{exhibit->archives, form, wall_time(), stop_};
  if (action == "logs/page") return logs.page(longest_shown_text);
  if (action == "logs/histogram") return logs.histogram();
  if (action == "logs/lists") return logs.lists();
  return answer_task_api(action, form, sql::Spelling::rollup, control_);
}

Json PageApi::overview(const Form& form) const {
  const auto exhibit = control_.exhibit();
  const Survey survey(exhibit);
  Json reply{{"time", json_of(wall_time())},
             {"is_stalled", control_.is_stalled()},
             {"processes", list_processes(survey)}};
  for (const Role& role : roles()) reply[role.name] = list_role(survey, role);
  if (exhibit->cluster != nullptr) {
    const cluster::Cluster::View view = exhibit->cluster->view();
    reply["cluster"] = {
        {"redis", view.redis}, {"problem", view.problem}, {"shares_stored", view.shares_stored}};
  }
  if (find_parameter(form, "since") != nullptr)
    reply["history"] =
        history_.since(Instant(Duration(number_parameter(form, "since", 0, INT64_MAX))));
  return reply;
}

/// Its dossier, or null while another process has yet to write that.
Json PageApi::rule(const Form& form) const {
  const int64_t pid = number_parameter(form, "pid", 1, INT32_MAX);
  const std::string_view name = parameter(form, "name");
  const Survey survey(control_.exhibit());
  for (const auto& [profile, counters, card] : survey.parts()) {
    if (profile.pid != pid || profile.rule_name != name) continue;
    if (card != nullptr) {
      const Json last = survey.dossier(*card, Topic::rule);
      return last.contains("rule") ? last : Json();
    }
    std::string dossier;
    control_.run([&](Desk& desk) { dossier = desk.dossier(name); });
    return Json::parse(dossier);
  }
  throw Error("process {} has no rule {}", pid, excerpt(name));
}

}  // namespace setsuna
