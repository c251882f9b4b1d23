#include "inspect.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/inspect/ad_hoc_query.hpp"

namespace setsuna {

std::string query_result(const Request& request, OutputForm form) {
  Snapshot snapshot(request.process.database);
  AdHocQuery query(snapshot, request.statement, request.query_timeout);
  try {
    for (const std::string& warning : query.prepare()) report(warning);
    ResultWriter writer(form, query.result_names());
    query.run([&](const sql::ResultRow& row) {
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
