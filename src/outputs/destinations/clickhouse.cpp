#include <absl/strings/str_replace.h>
#include <nlohmann/json.hpp>

#include <array>

#include "buffered.hpp"
#include "setsuna/base/letters.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/net/http_client.hpp"

namespace setsuna {
namespace {

struct Settings : BufferSettings {
  HttpClient::Settings client{.url = "http://127.0.0.1:8123"};
  std::optional<std::string> database;
  std::optional<std::string> table;
};

using Key = Option<Settings>;
using Text = std::string_view;

// clang-format off
constexpr std::array clickhouse_keys{
    Key{"endpoint", "URL", "", [](Settings& s, Text url) { s.client.url = parse_text(url); }},
    Key{"database", "NAME", "", [](Settings& s, Text name) { s.database = parse_fixed_name(name); }},
    Key{"table", "NAME", "", [](Settings& s, Text name) { s.table = parse_fixed_name(name); }},
    Key{"username", "NAME", "", [](Settings& s, Text name) { s.client.user = name; }},
    Key{"password", "SECRET", "", [](Settings& s, Text secret) { s.client.password = secret; }},
    Key{"ca_path", "FILE", "", [](Settings& s, Text path) { s.client.authorities = path; }}};
// clang-format on

std::string identifier(const std::string& name) {
  return "`" + absl::StrReplaceAll(name, {{"\\", "\\\\"}, {"`", "\\`"}}) + "`";
}

/// Whether an answer such as `Code: 27, e.displayText() = …` says that a value does not fit its
/// column, or breaks a constraint.
bool blames_values(const std::string& answer) {
  constexpr std::array codes{6,   25,  26,  27,  38,  41,  53,  69,  70,  72,  117,
                             130, 131, 321, 349, 376, 407, 467, 469, 675, 676, 691};
  constexpr std::string_view prefix = "Code: ";
  if (!answer.starts_with(prefix)) return false;
  const auto code = std::strtol(&answer[prefix.size()], nullptr, 10);
  return std::ranges::count(codes, code) > 0 ||
         answer.find("while reading the value of key") != std::string::npos;
}

struct Column {
  std::string name;
  bool takes_text;
  bool is_used = false;
};

/// The table says how: a String takes anything as its text. What is left out gets its default.
void append_value(std::string& out, Column& column, Field field) {
  if (field.is_null() || (field.text.empty() && !column.takes_text)) return;
  column.is_used = true;
  append_json_key(out, column.name);
  if (column.takes_text) return append_json(out, field.text);
  field.type == FieldType::boolean ? append_json(out, field.value()) : append_json(out, field);
}

class ClickHouseDestination final : public Destination {
 public:
  explicit ClickHouseDestination(const Settings& settings)
      : client_(at_place("endpoint", [&] { return HttpClient(settings.client); })),
        query_start_(settings.client.url.find('?') == std::string::npos ? "?" : "&"),
        table_((settings.database ? identifier(*settings.database) + "." : "") +
               identifier(needed(settings.table, "table"))) {}

  [[nodiscard]] std::string name() const override {
    return fmt::format("clickhouse {} {}", client_.origin(), table_);
  }

  void send(const Parcel& parcel, const StopFlag& stop) override {
    std::vector<Column> columns = describe(stop);
    const std::string rows = write_rows(parcel, columns);
    std::vector<std::string> used;
    for (const Column& column : columns) {
      if (column.is_used) used.push_back(identifier(column.name));
    }
    if (used.empty()) throw Refusal("the table has a column for none of the fields");
    ask(fmt::format("INSERT INTO {} ({}) FORMAT JSONEachRow\n{}", table_, join(used, ","), rows),
        stop);
  }

 private:
  std::string ask(const std::string& query, const StopFlag& stop) {
    HttpClient::Reply reply =
        client_.send({.body = query,
                      .tail = query_start_ + "date_time_input_format=best_effort",
                      .stop = &stop});
    if (reply.is_good()) return std::move(reply.body);
    const std::string cause =
        reply.body.starts_with("Code: ") ? excerpt(reply.body) : reply.problem;
    if (blames_values(reply.body) || reply.status == 413) throw Refusal("{}", cause);
    throw NotNow(Error("{}", cause), reply.retry_after);
  }

  /// For each parcel, as the table may have been changed.
  std::vector<Column> describe(const StopFlag& stop) {
    std::vector<Column> columns;
    for (const std::string& line :
         split(ask("DESCRIBE TABLE " + table_ + " FORMAT JSONEachRow", stop), "\n")) {
      const auto row = nlohmann::json::parse(line, nullptr, false);
      if (!row.contains("name")) throw Error("it does not answer as ClickHouse does");
      if (is_one_of(row.value("default_type", ""), {"MATERIALIZED", "ALIAS"})) continue;
      const std::string type =
          absl::StrReplaceAll(row.value("type", ""), {{"Nullable(", ""}, {"LowCardinality(", ""}});
      columns.push_back(
          {row["name"], type.starts_with("String") || type.starts_with("FixedString")});
    }
    return columns;
  }

  std::string write_rows(const Parcel& parcel, std::vector<Column>& columns) {
    std::string rows;
    ByColumns<std::vector<Column*>> targets;
    parcel.for_each([&](const Batch& /*batch*/, const Record& record) {
      const auto& places = targets.get(
          record.columns, [&](const Columns& fields) { return match(fields, columns); });
      rows += '{';
      for (size_t field = 0; field < places.size(); ++field) {
        if (places[field] != nullptr) append_value(rows, *places[field], record.field(field));
      }
      rows += "}\n";
    });
    return rows;
  }

  /// The column of each field, or null.
  std::vector<Column*> match(const Columns& fields, std::vector<Column>& columns) {
    std::vector<Column*> places(fields.size());
    for (Column& column : columns) {
      const auto exact =
          static_cast<size_t>(std::ranges::find(fields, column.name) - fields.begin());
      const size_t place = exact < fields.size() ? exact : place_of(fields, column.name);
      if (place < fields.size() && (places[place] == nullptr || place == exact))
        places[place] = &column;
    }
    for (size_t place = 0; place < fields.size(); ++place) {
      if (places[place] == nullptr && unstored_.size() < max_columns &&
          unstored_.insert(fields[place]).second)
        omissions_.add(fmt::format("warning: {} has no column {}, so that field is not stored",
                                   name(), excerpt(fields[place])));
    }
    return places;
  }

  HttpClient client_;
  std::string query_start_;
  std::string table_;
  std::set<std::string> unstored_;
  RepeatedFault omissions_{"fields with no column"};
};

}  // namespace

OutputParts make_clickhouse_output(const Section& keys, const OutputContext& /*context*/,
                                   Mistakes& mistakes) {
  Settings settings;
  read_output_keys(keys, clickhouse_keys, settings, mistakes);
  return make_buffered_output(settings, std::make_unique<ClickHouseDestination>(settings));
}

}  // namespace setsuna
