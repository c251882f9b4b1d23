#include "stream_api.hpp"

#include <absl/cleanup/cleanup.h>

#include <cmath>

#include "setsuna/base/json_document.hpp"
#include "setsuna/base/memory_use.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/inspect/result_writer.hpp"
#include "setsuna/record/json.hpp"
#include "setsuna/sql/leash.hpp"

namespace setsuna {
namespace {

constexpr int64_t most_shown_rows = 10'000;
constexpr size_t most_shown_bytes = 16UL << 20;
constexpr int64_t most_exported_rows = 1'000'000;
constexpr size_t most_exported_bytes = 128UL << 20;
constexpr int64_t most_query_bytes = 512 << 20;
constexpr int most_queries_at_once = 8;

void append_row(std::string& out, const sql::ResultRow& row) {
  out += out.ends_with('[') ? "[" : ",[";
  for (int column = 0; column < row.size(); ++column) {
    const Value value = row.value(column);
    if (column > 0) out += ',';
    value.is_null() ? append_json(out, value)
                    : append_json(out, value.is_text() ? value.text().substr(0, longest_shown_text)
                                                       : std::string_view(to_text(value)));
  }
  out += ']';
}

}  // namespace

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
  const auto exhibit = control_.exhibit();
  Json reply{{"streams", std::move(streams)},
             {"is_shared", !exhibit->has_private_streams},
             {"options", ""}};
  if (const auto& address = exhibit->database; address && address != share::Address())
    reply["options"] =
        fmt::format("-masterport {} -dbport {}", address->master_port, address->db_port);
  return text_of(reply);
}

// GROUP BY would sort all the rows, which are in the order of time already.
std::string StreamApi::series(std::string_view stream, std::string_view column,
                              Duration step) const {
  struct Step {
    int64_t count = 0;
    double sum = 0;
    double least = INFINITY;
    double most = -INFINITY;
  };
  Snapshot snapshot = look();
  const Window& window = snapshot.read(stream);
  if (window.gap()) throw Error("{}", *window.gap());
  const ColumnId id = window.column(column);
  step = std::max({step, Duration(1), window.length() / most_shown_rows});
  std::map<Instant, Step> steps;
  Window::Cursor rows(window);
  ColumnReader reader;
  for (RowId place = window.begin(); place < window.end(); ++place) {
    const Row row = rows.at(place);
    const Value number = to_number(reader.read(row, id));
    if (number.is_null()) continue;
    Step& own =
        steps.try_emplace(steps.end(), row.time() - row.time().time_since_epoch() % step)->second;
    own = {own.count + 1, own.sum + number.real(), std::min(own.least, number.real()),
           std::max(own.most, number.real())};
  }
  Json points = Json::array();
  for (const auto& [start, own] : steps)
    points.push_back(
        {json_of(start), own.sum / static_cast<double>(own.count), own.least, own.most});
  return text_of(points);
}

std::string StreamApi::within_limits(std::string_view sql, Write write) {
  const absl::Cleanup end = [this] { --running_; };
  if (++running_ > most_queries_at_once)
    throw Error("{} queries are running, the limit", most_queries_at_once);
  const sql::Leash leash(std::min(most_query_bytes, memory_capacity() / 4), stop_);
  Snapshot snapshot = look();
  const Duration timeout = control_.exhibit()->query_timeout;
  AdHocQuery query(snapshot, std::string(sql),
                   timeout > Duration() ? timeout : std::chrono::minutes(1));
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
    size_t bytes = 0;
    const auto fits = [&] { return count <= most_exported_rows && bytes <= most_exported_bytes; };
    query.run([&](const sql::ResultRow& row) {
      ++count;
      for (int column = 0; column < row.size() && fits(); ++column) {
        const Value value = row.value(column);
        bytes += value.is_text() ? value.text().size() : sizeof(int64_t);
        writer.add(value);
      }
      return fits();
    });
    if (!fits())
      throw Error("it is past the limit of {} rows and {}\n  setsuna sql --output csv has none",
                  most_exported_rows, format_size(most_exported_bytes));
    std::string json;
    append_json(json, writer.finish());
    return json;
  });
}

}  // namespace setsuna
