#include "setsuna/inspect/ad_hoc_query.hpp"

#include "setsuna/base/duration.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {

AdHocQuery::AdHocQuery(Snapshot& snapshot, const std::string& text, Duration timeout)
    : snapshot_(snapshot),
      database_(timeout, none_, [this](std::string_view name) { return &snapshot_.read(name); }),
      query_(database_.add({"sql", text, &none_, sql::Demand::all_rows, sql::Evaluation::plain})) {}

/// A name with a dot may be a path into a nested field.
void AdHocQuery::find_columns() {
  try {
    database_.prepare();
  } catch (const UnknownColumn& unknown) {
    if (!snapshot_.add_path(*unknown.stream, unknown.name)) throw;
    find_columns();
  }
}

std::vector<std::string> AdHocQuery::prepare() {
  if (const auto name = query_.named_field())
    throw Error(
        ":{0} is a field of a rule's record, and here there is none\n  write {0} for the column",
        *name);
  find_columns();
  const std::vector<std::string> names = snapshot_.stream_names();
  std::vector<std::string> warnings;
  for (const auto& [stream, look_back] : query_.reads()) {
    const std::string& name = stream->name();
    if (!has_name(names, name)) {
      throw Error(
          "there is no stream {}\n  {}", name,
          !names.empty()
              ? did_you_mean(name, names) + "The streams are: " + join(names, " ")
              : std::string(snapshot_.is_deserted() ? nothing_runs : "no process keeps one"));
    }
    if (stream->gap()) throw Error("{}", *stream->gap());
    if (stream->schema().version() == 0)
      throw Error("stream {} has had no record yet, so its columns are not known", name);
    if (look_back.least > stream->length()) {
      warnings.push_back(fmt::format("the query looks back {}, but stream {} keeps only {}",
                                     format_duration(look_back.least), name,
                                     format_duration(stream->length())));
    }
  }
  return warnings;
}

}  // namespace setsuna
