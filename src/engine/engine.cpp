#include "setsuna/engine/engine.hpp"

#include "setsuna/base/duration.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

constexpr Duration usual_window = std::chrono::minutes(10);

/// Rules are checked as they are made, so their stream has to be in place before.
sql::Database& with_stream(sql::Database& database, Window& window, const Columns& columns) {
  window.add_columns(columns);
  database.attach(window);
  return database;
}

}  // namespace

Engine::Engine(const Pipeline& pipeline, Printer& printer)
    : printer_(printer),
      window_(pipeline.stream, pipeline.window.value_or(usual_window)),
      database_(pipeline.query_timeout),
      rule_(pipeline.condition, window_,
            with_stream(database_, window_, pipeline.input.columns.names), printer) {
  for (auto& action : make_actions(pipeline.actions, {window_, database_, printer}))
    rule_.add_action(std::move(action));
  fit_window(pipeline.window);
  prepare();
}

void Engine::fit_window(std::optional<Duration> chosen) {
  for (const auto& query : database_.queries()) {
    const auto [least, most] = query->look_back();
    if (!chosen) window_.set_length(std::max(window_.length(), most));
    if (least <= window_.length()) continue;
    throw Error(
        "{0}: it looks back {1}, but -atime keeps only {2}\n  use -atime {1}, or leave -atime out",
        query->spec().origin, format_duration(least), format_duration(window_.length()));
  }
}

void Engine::prepare() {
  if (window_.columns().size() == prepared_columns_) return;
  rule_.prepare();
  database_.prepare();
  prepared_columns_ = window_.columns().size();
}

void Engine::accept(Batch batch) {
  window_.append(batch);
  try {
    prepare();
  } catch (const Error& error) {
    throw Error(
        "{}\n  The first record has {}, starting with \"{}\".\n  -sep sets the separator, and "
        "-offset N skips a title",
        error.what(), count_of(std::ssize(*batch.columns), "field"),
        excerpt(batch.view().text(0, 0)));
  }
  std::optional<Row> last;
  auto original = batch.originals.begin();
  while (const std::optional<Row> record = window_.reveal()) {
    if (original != batch.originals.end())
      printer_.debug(record->time(), "Pipe Input", *original++);
    rule_.test(*record);
    last = record;
  }
  printer_.flush();
  database_.catch_up({window_.now(), last});
  window_.release();
}

void Engine::idle(Instant now) {
  window_.advance(now);
  database_.expire();
  window_.release();
}

std::string Engine::explain() const {
  std::string text =
      fmt::format("stream {} keeps {}", window_.name(), format_duration(window_.length()));
  for (const auto& query : database_.queries()) {
    text +=
        fmt::format("\n\n{}: {}\n{}", query->spec().origin, query->spec().text, query->explain());
  }
  return text;
}

}  // namespace setsuna
