#include "inspect.hpp"
#include "result_writer.hpp"
#include "setsuna/base/duration.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

/// A name with a dot may be a path into a nested field.
void prepare(sql::Database& database, Snapshot& snapshot) {
  try {
    database.prepare();
  } catch (const UnknownColumn& unknown) {
    if (!snapshot.add_path(*unknown.stream, unknown.name)) throw;
    prepare(database, snapshot);
  }
}

void check_streams(const sql::Query& query, const Snapshot& snapshot) {
  const std::vector<std::string> names = snapshot.stream_names();
  for (const auto& [stream, look_back] : query.reads()) {
    const std::string& name = stream->name();
    if (!has_name(names, name)) {
      throw Error("there is no stream {}\n  {}", name,
                  names.empty()
                      ? std::string(nothing_runs)
                      : did_you_mean(name, names) + "The streams are: " + join(names, " "));
    }
    if (stream->gap()) throw Error("{}", *stream->gap());
    if (stream->schema().version() == 0)
      throw Error("stream {} has had no record yet, so its columns are not known", name);
    if (look_back.least > stream->length()) {
      report(fmt::format("the query looks back {}, but stream {} keeps only {}",
                         format_duration(look_back.least), name,
                         format_duration(stream->length())));
    }
  }
}

}  // namespace

std::string query_result(const Request& request, OutputForm form) {
  Snapshot snapshot(request.process.database);
  // There is no current record, so `:name` finds no field.
  const Window none("(none)", Duration());
  sql::Database database(request.query_timeout, none,
                         [&](std::string_view name) { return &snapshot.read(name); });
  sql::Query& query = database.add(
      {"sql", request.statement, &none, sql::Demand::all_rows, sql::Evaluation::plain});
  try {
    prepare(database, snapshot);
    check_streams(query, snapshot);
    ResultWriter writer(form, query.result_names());
    query.run({snapshot.now()}, [&](const sql::ResultRow& row) {
      for (int column = 0; column < row.size(); ++column) writer.add(row.value(column));
      return true;
    });
    return writer.finish();
  } catch (const UnknownColumn& error) {
    if (request.watch) throw LookFailure(error);
    throw;
  } catch (const Error& error) {
    throw LookFailure(error);
  }
}

}  // namespace setsuna
