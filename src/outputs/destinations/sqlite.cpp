#include <array>

#include "buffered.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/sqlite_file.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

using Argument = SqliteFile::Argument;

/// SQLite's own limit.
constexpr size_t most_table_columns = 2000;

struct Settings : BufferSettings {
  std::optional<std::string> path;
  std::string table = "records";
};

using Key = Option<Settings>;
using Text = std::string_view;

// clang-format off
constexpr std::array sqlite_keys{
    Key{"path", "FILE", "", [](Settings& s, Text path) { s.path = parse_fixed_name(path); }},
    Key{"table", "NAME", "", [](Settings& s, Text name) { s.table = parse_fixed_name(name); }}};
// clang-format on

Argument argument_for(Field field, bool is_version) {
  const bool is_number =
      field.type == FieldType::number || (is_version && is_json_number(field.text));
  const Value value = is_number ? first_number(field.text) : field.value();
  switch (value.type()) {
    case Value::Type::integer: return value.integer();
    case Value::Type::real:
      // A whole number past 64 bits would lose digits.
      return !has_any(field.text, ".eE") ? Argument(field.text) : Argument(value.real());
    case Value::Type::text: return value.text();
    default: return {};
  }
}

/// The table in one transaction.
class Table {
 public:
  Table(SqliteFile& file, const std::string& name)
      : file_(file), name_(name), quoted_(quote(name, '"')) {
    file.run("select name from pragma_table_xinfo(?)", {{name}},
             [&](auto row) { columns_.insert(lower_ascii(row[0])); });
  }

  void insert(const Record& record) {
    std::string presence;
    record.batch.for_each_field(record.index, [&](size_t /*column*/, Field field) {
      presence += field.type == FieldType::absent ? '-' : '+';
    });
    if (presence.find('+') == std::string::npos) return;
    auto& by_presence = inserts_.get(
        record.columns, [](const Columns&) { return std::map<std::string, Insert>(); });
    if (by_presence.size() == most_inserts) by_presence.clear();
    const auto known = by_presence.find(presence);
    const Insert& plan =
        known != by_presence.end() ? known->second : by_presence[presence] = prepare(record);

    arguments_.clear();
    record.batch.for_each_field(record.index, [&](size_t /*column*/, Field field) {
      if (field.type != FieldType::absent)
        arguments_.push_back(argument_for(field, arguments_.size() == plan.version));
    });
    if (plan.id < arguments_.size() && !make_way(plan)) return;
    file_.run(plan.sql, arguments_);
  }

 private:
  static constexpr size_t most_inserts = 256;

  /// For records that have certain fields. Those that they lack get the table's defaults.
  struct Insert {
    std::string sql;
    /// Places among the arguments, or their number.
    size_t id;
    size_t version;
  };

  Insert prepare(const Record& record) {
    Columns names;
    record.batch.for_each_field(record.index, [&](size_t column, Field field) {
      if (field.type != FieldType::absent)
        std::ranges::replace(names.emplace_back((*record.columns)[column]), '\0', '_');
    });
    const size_t id = place_of(names, "_id");
    const size_t version = place_of(names, "_version");
    for (size_t place = 0; place < names.size(); ++place) {
      if (place != id && place != version && has_name({"_id", "_version"}, names[place]))
        names[place] += "_2";
    }
    std::vector<std::string> quoted;
    for (const std::string& name : made_unique(names)) {
      add_column(name);
      quoted.push_back(quote(name, '"'));
    }
    if (id < names.size())
      file_.run(fmt::format("create index if not exists {} on {} (_id)", quote(name_ + "_id", '"'),
                            quoted_));
    const std::vector<std::string> marks(names.size(), "?");
    return {fmt::format("insert into {} ({}) values ({})", quoted_, join(quoted, ","),
                        join(marks, ",")),
            id, version};
  }

  /// Removes the row that has the record's _id. Returns false if that is to stay.
  bool make_way(const Insert& plan) {
    const Argument& id = arguments_[plan.id];
    bool stays = false;
    if (plan.version < arguments_.size())
      file_.run(find_newer_, {{id, arguments_[plan.version]}}, [&](auto /*row*/) { stays = true; });
    if (!stays) file_.run(remove_, {{id}});
    return !stays;
  }

  /// It has no type, so each value keeps its own.
  void add_column(const std::string& name) {
    if (!columns_.insert(lower_ascii(name)).second) return;
    if (columns_.size() > most_table_columns)
      throw Refusal("the table would have more columns than the limit of {}", most_table_columns);
    file_.run(columns_.size() == 1
                  ? fmt::format("create table {} ({})", quoted_, quote(name, '"'))
                  : fmt::format("alter table {} add column {}", quoted_, quote(name, '"')));
  }

  SqliteFile& file_;
  const std::string& name_;
  std::string quoted_;
  /// A number is below any text.
  std::string find_newer_ =
      fmt::format("select 1 from {} where _id = ? and _version >= ? and _version < ''", quoted_);
  std::string remove_ = fmt::format("delete from {} where _id = ?", quoted_);
  /// In lower case.
  std::set<std::string> columns_;
  ByColumns<std::map<std::string, Insert>> inserts_;
  std::vector<Argument> arguments_;
};

class SqliteDestination final : public Destination {
 public:
  explicit SqliteDestination(const Settings& settings)
      : path_(needed(settings.path, "path")), table_(settings.table) {}

  [[nodiscard]] std::string name() const override {
    return fmt::format("sqlite {} {}", path_, table_);
  }

  // It opens the file each time, so that may be moved away in between.
  void send(const Parcel& parcel, const StopFlag& /*stop*/) override {
    std::error_code ignored;
    std::filesystem::create_directories(std::filesystem::path(path_).parent_path(), ignored);
    try {
      SqliteFile file(path_);
      file.run("pragma journal_mode = wal");
      file.run(parcel.syncs ? "pragma synchronous = full" : "pragma synchronous = normal");
      file.transact([&] {
        if (!note_as_new(file, parcel)) return;
        Table table(file, table_);
        parcel.for_each(
            [&](const Batch& /*batch*/, const Record& record) { table.insert(record); });
      });
    } catch (const SqliteFile::Failure& failure) {
      if (failure.blames_values) throw Refusal("{}", failure.what());
      throw;
    }
  }

 private:
  /// Returns false if the parcel has been stored before.
  bool note_as_new(SqliteFile& file, const Parcel& parcel) const {
    file.run("create table if not exists _setsuna_parcels (name, id, unique (name, id))");
    bool is_new = false;
    file.run("insert or ignore into _setsuna_parcels values (?, ?) returning 1",
             {{table_, parcel.id}}, [&](auto /*row*/) { is_new = true; });
    file.run(
        "delete from _setsuna_parcels where name = ?1 and rowid <= (select rowid from "
        "_setsuna_parcels where name = ?1 order by rowid desc limit 1 offset 1000)",
        {{table_}});
    return is_new;
  }

  std::string path_;
  std::string table_;
};

}  // namespace

OutputParts make_sqlite_output(const Section& keys, const OutputContext& /*context*/,
                               Mistakes& mistakes) {
  Settings settings;
  read_output_keys(keys, sqlite_keys, settings, mistakes);
  return make_buffered_output(settings, std::make_unique<SqliteDestination>(settings));
}

}  // namespace setsuna
