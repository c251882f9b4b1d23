#include "stream_api.hpp"

#include <absl/cleanup/cleanup.h>

#include "setsuna/base/json_document.hpp"
#include "setsuna/inspect/result_writer.hpp"
#include "setsuna/record/json.hpp"
#include "setsuna/sql/leash.hpp"

namespace setsuna {
namespace {

constexpr int64_t most_shown_rows = 10'000;
constexpr size_t most_shown_bytes = 16UL << 20;
constexpr int64_t most_exported_rows = 1'000'000;
constexpr int64_t most_query_bytes = 512 << 20;
constexpr int most_queries_at_once = 8;

void append_row(std::string& out, const sql::ResultRow& row) {
  out += out.ends_with('[') ? "[" : ",[";
  for (int column = 0; column < row.size(); ++column) {
    const Value value = row.value(column);
    if (column > 0) out += ',';
    append_json(out, value.is_number() ? Value(to_text(value)) : value);
  }
  out += ']';
}

}  // namespace

StreamApi::StreamApi(Control& control, Duration timeout, const StopFlag& stop)
    : control_(control),
      timeout_(timeout > Duration() ? timeout : std::chrono::minutes(1)),
      stop_(stop) {}

/// The engine is asked only for streams that are not in the shared database.
Snapshot StreamApi::look() const {
  const auto exhibit = control_.exhibit();
  std::vector<PinnedRows> own;
  Instant now = wall_time();
  if (exhibit->has_private_streams) {
    control_.run([&](Desk& desk) {
      own = desk.private_streams();
      now = desk.now();
    });
  }
  return Snapshot(exhibit->database, std::move(own), now);
}

std::string StreamApi::list() const {
  Snapshot snapshot = look();
  Json streams = Json::array();
  std::vector<std::string> names = snapshot.stream_names();
  std::ranges::sort(names);
  for (const std::string& name : names) {
    const Window& window = snapshot.read(name);
    streams.push_back({{"name", name},
                       {"length", window.length().count()},
                       {"rows", window.end() - window.begin()},
                       {"bytes", window.bytes()},
                       {"columns", window.schema().names()}});
  }
  const share::Address address = control_.exhibit()->database.value_or(share::Address());
  const bool is_usual = address == share::Address();
  return text_of({{"streams", std::move(streams)},
                  {"options", is_usual ? ""
                                       : fmt::format("-masterport {} -dbport {}",
                                                     address.master_port, address.db_port)}});
}

std::string StreamApi::within_limits(std::string_view sql, Write write) {
  const absl::Cleanup end = [this] { --running_; };
  if (++running_ > most_queries_at_once)
    throw Error("{} queries are running, the limit", most_queries_at_once);
  const sql::Leash leash(most_query_bytes, stop_);
  Snapshot snapshot = look();
  AdHocQuery query(snapshot, std::string(sql), timeout_);
  return write(query, query.prepare());
}

std::string StreamApi::rows(std::string_view sql) {
  return within_limits(sql, [](AdHocQuery& query, const std::vector<std::string>& warnings) {
    std::string rows = "[";
    int64_t count = 0;
    bool has_more = false;
    query.run([&](const sql::ResultRow& row) {
      has_more = count++ == most_shown_rows || rows.size() > most_shown_bytes;
      if (!has_more) append_row(rows, row);
      return !has_more;
    });
    return fmt::format(R"({{"columns":{},"warnings":{},"has_more":{},"rows":{}]}})",
                       text_of(query.result_names()), text_of(warnings), has_more, rows);
  });
}

std::string StreamApi::csv(std::string_view sql) {
  return within_limits(sql, [](AdHocQuery& query, const std::vector<std::string>& /*warnings*/) {
    ResultWriter writer(OutputForm::csv, query.result_names());
    int64_t count = 0;
    query.run([&](const sql::ResultRow& row) {
      for (int column = 0; column < row.size(); ++column) writer.add(row.value(column));
      return ++count <= most_exported_rows;
    });
    if (count > most_exported_rows)
      throw Error("it has more rows than the limit of {}\n  setsuna sql --output csv has no limit",
                  most_exported_rows);
    std::string json;
    append_json(json, writer.finish());
    return json;
  });
}

}  // namespace setsuna
