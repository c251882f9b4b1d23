#include "setsuna/rollup/task_list.hpp"

#include "setsuna/base/hash.hpp"
#include "task.hpp"

namespace setsuna {
namespace {

using State = TaskList::Entry::State;

constexpr std::string_view task_note = "task ";

Definition define(std::string_view sql, sql::Spelling spelling, const RollupSettings& settings) {
  Definition definition = Definition::of(sql, spelling);
  if (settings.has_tags && settings.emit == RollupSettings::Emit::final &&
      !std::ranges::all_of(definition.spans, &Span::ends))
    throw Error("the span none never ends, so emit final would never send it");
  return definition;
}

}  // namespace

TaskList::TaskList(const RollupSettings& settings, const state::Notebook& notebook)
    : settings_(settings), notebook_(notebook) {
  for (const auto& [key, note] : notebook_.read(std::string(task_note))) {
    Definition definition(note.at(0), sql::Spelling::rollup);
    Entry entry{key.substr(task_note.size()),
                definition.text,
                note.at(1),
                static_cast<State>(std::stoi(note.at(2))),
                note.at(3) == "fixed",
                Instant(Duration(std::stoll(note.at(4))))};
    if (entry.state != State::removed)
      entry.task = std::make_shared<Task>(std::move(definition), entry.key, settings_, notebook_);
    entries_.push_back(std::move(entry));
  }
  entries_.sort([](const Entry& a, const Entry& b) { return a.since < b.since; });
}

size_t TaskList::size() const {
  return entries_.size() -
         static_cast<size_t>(std::ranges::count(entries_, State::removed, &Entry::state));
}

TaskList::Entry* TaskList::find(std::string_view key) {
  const auto entry = std::ranges::find(entries_, key, &Entry::key);
  return entry != entries_.end() && entry->task ? &*entry : nullptr;
}

TaskList::Entry* TaskList::find(std::string_view sql, sql::Spelling spelling) {
  const auto entry = std::ranges::find(entries_, Definition::of(sql, spelling).text, &Entry::sql);
  return entry != entries_.end() && entry->task ? &*entry : nullptr;
}

TaskList::Entry& TaskList::add(std::string_view sql, sql::Spelling spelling, Instant now) {
  Definition definition = define(sql, spelling, settings_);
  const auto known = std::ranges::find(entries_, definition.text, &Entry::sql);
  if (known != entries_.end() && known->task) return *known;
  Entry entry{
      known != entries_.end() ? known->key : fmt::format("{:016x}", stable_hash(definition.text)),
      definition.text};
  entry.since = now;
  entry.task = std::make_shared<Task>(std::move(definition), entry.key, settings_, notebook_);
  if (known != entries_.end()) entries_.erase(known);
  save(entry);
  return entries_.emplace_back(std::move(entry));
}

void TaskList::save(const Entry& entry) const {
  notebook_.put(
      std::string(task_note) + entry.key,
      {entry.sql, entry.name, std::to_string(static_cast<int>(entry.state)),
       entry.is_fixed ? "fixed" : "", std::to_string(entry.since.time_since_epoch().count())});
}

void TaskList::purge(Instant until) {
  entries_.remove_if([&](const Entry& entry) {
    if (entry.state != State::removed || entry.since > until) return false;
    notebook_.erase(std::string(task_note) + entry.key);
    notebook_.erase_all(entry.key);
    return true;
  });
}

std::string TaskList::check(const RollupSettings& settings, const std::string& sql) {
  state::Store nowhere;
  const state::Notebook notebook(nowhere, "");
  return Task(define(sql, sql::Spelling::rollup, settings), "", settings, notebook)
      .definition()
      .text;
}

}  // namespace setsuna
