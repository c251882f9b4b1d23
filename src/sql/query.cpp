#include "setsuna/sql/query.hpp"

#include <deque>

#include "dialect/resolve.hpp"
#include "dialect/traits.hpp"
#include "look_back.hpp"
#include "plan/plan.hpp"
#include "scan_watch.hpp"

namespace setsuna::sql {
namespace {

Columns column_names(const Node& query) {
  Columns names;
  for_each_within(query, [&](const Node& node) {
    if (node.kind == Kind::column || node.kind == Kind::field || node.kind == Kind::newest ||
        node.kind == Kind::name)
      names.push_back(node.text);
  });
  return names;
}

bool takes_all_columns(const Node& query) {
  return any_within(query, [](const Node& part) {
    return part.kind == Kind::star || (part.kind == Kind::word && part.text.starts_with("NATURAL"));
  });
}

/// Stands in for the streams before records have told their columns: one that has none yet is given
/// every name that the query uses.
class Rehearsal {
 public:
  Rehearsal(const Connection& real, QuerySpec spec, const Node& query)
      : spec_(std::move(spec)), query_(query) {
    const Columns names = column_names(query);
    for (const Window* stream : real.streams()) {
      Window& stand_in = windows_.emplace_back(stream->name(), stream->length());
      stand_in.schema().add(stream->schema().columns().empty() ? names
                                                               : stream->schema().columns());
      connection_.attach(stand_in);
      if (stream == spec_.stream) spec_.stream = &stand_in;
    }
  }

  /// Throws Error only for what no choice of columns would mend.
  std::string explain() {
    try {
      NewestValues newest = watch_newest(query_, connection_);
      return Plan(connection_, spec_, query_, newest).explain();
    } catch (const Error& error) {
      const std::string_view message = error.what();
      const std::string_view cause = message.substr(0, message.find('\n'));
      if (cause.find("column") == std::string_view::npos &&
          cause.find("out of range") == std::string_view::npos)
        throw;
      return "  its plan depends on the columns; name them with -column";
    }
  }

  void run(const Moment& moment, absl::FunctionRef<bool(const ResultRow&)> read) {
    NewestValues newest = watch_newest(query_, connection_);
    Plan(connection_, spec_, query_, newest).reach(moment).run(moment, read);
  }

 private:
  QuerySpec spec_;
  const Node& query_;
  std::deque<Window> windows_;
  Connection connection_{Duration{}};
};

}  // namespace

/// Each query has a connection of its own, as what it sees of a table depends on what it names.
struct Query::Parts {
  Parts(const QuerySpec& spec, Duration timeout, StreamSource streams)
      : connection(timeout, std::move(streams)) {
    connection.attach(*spec.stream);
    tree = read_query(spec.text, connection);
    newest = watch_newest(tree, connection);
  }

  Connection connection;
  Node tree{};
  NewestValues newest;
  std::optional<Plan> plan;
  /// The sum of the streams' versions that it is prepared for; 0 before the first time.
  int64_t version = 0;
  /// Why it has stopped fitting its streams, if it has.
  std::optional<std::string> misfit;
};

Query::Query(QuerySpec spec, Duration timeout, StreamSource streams, ScanWatch& scans)
    : spec_(std::move(spec)), scans_(scans) {
  at_place(spec_.origin, [&] {
    parts_ = std::make_unique<Parts>(spec_, timeout, std::move(streams));
    Connection& connection = parts_->connection;
    Rehearsal(connection, spec_, parts_->tree).explain();
    for (const auto& [name, look_back] : find_look_backs(parts_->tree, connection, *spec_.stream)) {
      reads_.emplace_back(connection.find_stream(name), look_back);
    }
  });
}

Query::~Query() = default;

void Query::run(const Moment& moment, absl::FunctionRef<bool(const ResultRow&)> read) {
  for (const auto& [stream, look_back] : reads_) {
    if (stream->gap()) throw Error("{}", *stream->gap());
  }
  if (parts_->misfit) throw Error("{}", *parts_->misfit);
  if (!is_ready()) {
    // A timer may ask before the first record, and an input that never speaks is worth an answer.
    const bool reads_only_own = reads_.size() == 1 && reads_[0].first == spec_.stream;
    if (reads_only_own && !named_field())
      Rehearsal(parts_->connection, spec_, parts_->tree).run(moment, read);
    return;
  }
  Route& route = parts_->plan->reach(moment);
  if (route.findings.cost < Cost::matches) return route.run(moment, read);
  const auto began = ScanWatch::Clock::now();
  route.run(moment, read);
  scans_.note(spec_, began);
}

bool Query::is_ready() const { return parts_->plan.has_value(); }

std::vector<std::string> Query::result_names() const { return parts_->plan->result_names(); }

std::string Query::failure_message(const Moment& moment, const Error& error) const {
  const bool has_number = moment.record && moment.record->id() >= 0;
  return fmt::format("{} failed at {}: {}\n  {}", spec_.origin,
                     has_number ? fmt::format("record {}", moment.record->id() + 1)
                                : std::string(TimestampWriter().write(moment.now)),
                     error.what(), spec_.text);
}

std::optional<std::string> Query::named_field() const {
  std::optional<std::string> name;
  for_each_within(parts_->tree, [&](const Node& node) {
    if (node.kind == Kind::field) name = node.text;
  });
  return name;
}

bool Query::always_returns_row() const { return sql::always_returns_row(parts_->tree); }

std::string Query::explain() const {
  return parts_->plan ? parts_->plan->explain()
                      : Rehearsal(parts_->connection, spec_, parts_->tree).explain();
}

Columns Query::named_columns() const { return column_names(parts_->tree); }

int64_t Query::rows_visited() const { return parts_->connection.rows_visited; }

void Query::prepare() {
  if (std::ranges::any_of(reads_,
                          [](const auto& read) { return read.first->schema().version() == 0; }))
    return;
  int64_t version = 1;
  for (const auto& [stream, look_back] : reads_) version += stream->schema().version();
  const bool first = parts_->version == 0;
  // The columns that it names stay, so only a query that takes all of them cares about the others.
  if (version == parts_->version || (!first && !takes_all_columns(parts_->tree))) return;

  parts_->plan.reset();
  parts_->misfit.reset();
  // Its names have their meanings by now, and a column that comes later must not change them.
  parts_->connection.redeclare(first ? Columns() : column_names(parts_->tree));
  try {
    at_place(spec_.origin, [&] {
      parts_->plan.emplace(parts_->connection, spec_, parts_->tree, parts_->newest);
    });
    cost_ = parts_->plan->cost();
  } catch (const Error& error) {
    if (first) throw;
    parts_->misfit = error.what();
  }
  parts_->version = version;
}

void Query::catch_up(const Moment& moment) {
  for (auto& [name, newest] : parts_->newest) newest.update();
  if (is_ready()) parts_->plan->catch_up(moment);
}

void Query::expire() {
  for (auto& [name, newest] : parts_->newest) newest.update();
  if (is_ready()) parts_->plan->expire();
}

void Query::rebuild() {
  if (is_ready()) parts_->plan.emplace(parts_->connection, spec_, parts_->tree, parts_->newest);
}

}  // namespace setsuna::sql
