#include <absl/strings/str_replace.h>
#include <nlohmann/json.hpp>

#include <array>

#include "buffered.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/net/clickhouse_client.hpp"

namespace setsuna {
namespace {

struct Settings : BufferSettings {
  ClickHouseClient::Settings client;
  std::optional<std::string> table;
};

using Key = Option<Settings>;
using Text = std::string_view;

// clang-format off
constexpr std::array clickhouse_keys{
    Key{"endpoint", "URL", "", [](Settings& s, Text url) { s.client.http.url = parse_text(url); }},
    Key{"database", "NAME", "", [](Settings& s, Text name) { s.client.database = parse_fixed_name(name); }},
    Key{"table", "NAME", "", [](Settings& s, Text name) { s.table = parse_fixed_name(name); }},
    Key{"username", "NAME", "", [](Settings& s, Text name) { s.client.http.user = name; }},
    Key{"password", "SECRET", "", [](Settings& s, Text secret) { s.client.http.password = secret; }},
    Key{"ca_path", "FILE", "", [](Settings& s, Text path) { s.client.http.authorities = path; }}};
// clang-format on

/// Whether the failure of an INSERT is about its rows.
bool blames_rows(const ClickHouseClient::Failure& failure) {
  // These tell of the server, the table or the user: limits, space, replicas, rights and so on.
  constexpr std::array others{3,   16,  24,  32,  33,  47,  48,  60,  62,   74,   75,  76,
                              81,  107, 115, 159, 160, 164, 173, 192, 193,  194,  195, 201,
                              202, 203, 209, 210, 216, 225, 236, 241, 242,  243,  244, 252,
                              254, 279, 285, 286, 289, 291, 319, 394, 415,  425,  439, 452,
                              473, 497, 499, 516, 667, 735, 745, 999, 1000, 1001, 1002};
  return failure.code ? std::ranges::count(others, *failure.code) == 0 : failure.status == 413;
}

struct Column {
  [[nodiscard]] bool takes_text() const {
    return type.starts_with("String") || type.starts_with("FixedString");
  }

  std::string name;
  std::string type;
  bool is_used = false;
};

/// The table says how: a String takes anything as its text. What is left out gets its default.
void append_value(std::string& out, Column& column, Field field) {
  if (field.is_null() || (field.text.empty() && !column.takes_text())) return;
  column.is_used = true;
  append_json_key(out, column.name);
  if (column.takes_text()) return append_json(out, field.text);
  if (column.type.starts_with("DateTime") && is_json_number(field.text)) {
    // In quotes, epoch seconds would be read as the digits of a date.
    out += column.type.starts_with("DateTime64") ? field.text
                                                 : field.text.substr(0, field.text.find('.'));
    return;
  }
  field.type == FieldType::boolean ? append_json(out, field.value()) : append_json(out, field);
}

class ClickHouseDestination final : public Destination {
 public:
  explicit ClickHouseDestination(const ClickHouseClient::Settings& settings)
      : client_(at_place("endpoint", [&] { return ClickHouseClient(settings); })) {}

  [[nodiscard]] std::string name() const override { return client_.name(); }

  void send(const Parcel& parcel, const StopFlag& stop) override {
    std::vector<Column> columns = describe(stop);
    const std::string rows = write_rows(parcel, columns);
    std::vector<std::string> used;
    for (const Column& column : columns) {
      if (column.is_used) used.push_back(ClickHouseClient::identifier(column.name));
    }
    if (used.empty()) throw Refusal("the table has a column for none of the fields");
    ask(fmt::format("INSERT INTO {} ({}) FORMAT JSONEachRow\n{}", client_.table(), join(used, ","),
                    rows),
        stop);
  }

 private:
  std::string ask(const std::string& query, const StopFlag& stop) {
    try {
      return client_.ask(query, "date_time_input_format=best_effort", stop);
    } catch (const ClickHouseClient::Failure& failure) {
      if (query.starts_with("INSERT") && blames_rows(failure)) throw Refusal("{}", failure.what());
      throw NotNow(failure, failure.retry_after);
    }
  }

  /// For each parcel, as the table may have been changed.
  std::vector<Column> describe(const StopFlag& stop) {
    std::vector<Column> columns;
    for (const std::string& line :
         split(ask("DESCRIBE TABLE " + client_.table() + " FORMAT JSONEachRow", stop), "\n")) {
      const auto row = nlohmann::json::parse(line, nullptr, false);
      if (!row.contains("name")) throw Error("it does not answer as ClickHouse does");
      if (is_one_of(row.value("default_type", ""), {"MATERIALIZED", "ALIAS"})) continue;
      const std::string type =
          absl::StrReplaceAll(row.value("type", ""), {{"Nullable(", ""}, {"LowCardinality(", ""}});
      columns.push_back({row["name"], type});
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
      const size_t place = place_of(fields, column.name);
      if (place < fields.size() && (places[place] == nullptr || fields[place] == column.name))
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

  ClickHouseClient client_;
  std::set<std::string> unstored_;
  RepeatedFault omissions_{"fields with no column"};
};

}  // namespace

OutputParts make_clickhouse_output(const Section& keys, const OutputContext& /*context*/,
                                   Mistakes& mistakes) {
  Settings settings;
  read_output_keys(keys, clickhouse_keys, settings, mistakes);
  settings.client.table = needed(settings.table, "table");
  return make_buffered_output(settings, std::make_unique<ClickHouseDestination>(settings.client));
}

}  // namespace setsuna
