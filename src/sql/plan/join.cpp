#include "join.hpp"

#include "dialect/traits.hpp"
#include "setsuna/base/names.hpp"

namespace setsuna::sql {

std::optional<Join> Join::read(Node& select, const Connection& connection) {
  Join join(select, connection);
  std::vector<Node> common;
  // The right sides of LEFT JOINs. Only its own ON picks the rows of one, and picks no other's.
  Sources optional;
  for (Node& part : select.find(Kind::from)->children) {
    const size_t count = join.sources_.size();
    const auto says = [&](std::string_view word) {
      return part.text.find(word) != std::string::npos;
    };
    if (part.kind == Kind::joined || count == optional.size()) return std::nullopt;
    if (part.kind == Kind::word) {
      if (says("RIGHT") || says("FULL") || says("NATURAL")) return std::nullopt;
      optional[count] = says("LEFT");
      join.ordered_ = join.ordered_ || says("LEFT") || says("CROSS");
    } else if (part.kind == Kind::phrase) {
      std::ranges::move(
          join.read_constraint(part),
          std::back_inserter(optional[count - 1] ? join.sources_.back().conditions : common));
    } else {
      join.sources_.push_back(
          {&part, part.kind == Kind::stream ? connection.find_stream(part.text) : nullptr});
    }
  }
  if (const Node* where = select.find(Kind::where))
    std::ranges::move(conjuncts((*where)[0]), std::back_inserter(common));
  for (size_t i = 0; i < join.sources_.size(); ++i) {
    if (!optional[i]) join.sources_[i].conditions = common;
  }
  return join;
}

std::vector<Node> Join::read_constraint(const Node& phrase) const {
  if (phrase[0].text == "ON") return conjuncts(phrase[1]);
  // USING is stricter than our `=`, so the rows that `=` finds include all that it wants.
  std::vector<Node> conditions;
  for (const Node& name : phrase[1].children) {
    const auto column_of = [&](const Source& source) {
      return Node{.kind = Kind::column, .text = name.text, .label = source_name(*source.node)};
    };
    const Source& left = *std::ranges::find_if(sources_, [&](const Source& source) {
      return source.stream == nullptr || has_column(source, name.text) ||
             &source == &sources_.back();
    });
    const bool is_known =
        left.stream != nullptr || (sources_.size() == 2 && !source_name(*left.node).empty());
    if (is_known && !source_name(*sources_.back().node).empty())
      conditions.push_back(make_binary("=", column_of(left), column_of(sources_.back())));
  }
  return conditions;
}

Join::Sources Join::named_by(const Node& expression) const {
  if (expression.kind == Kind::column) return owners_of(expression);
  if (expression.kind == Kind::query)
    return contains(expression, Kind::from) || contains(expression, Kind::column) ? ~Sources()
                                                                                  : Sources();
  Sources named;
  for (const Node& child : expression.children) named |= named_by(child);
  return named;
}

Join::Sources Join::owners_of(const Node& column) const {
  Sources streams;
  Sources others;
  for (size_t i = 0; i < sources_.size(); ++i) {
    if (!column.label.empty() && !same_name(column.label, source_name(*sources_[i].node))) continue;
    others[i] = sources_[i].stream == nullptr;
    // If several have it, USING has made it mean the first's.
    streams[i] = streams.none() && !others[i] && has_column(sources_[i], column.text);
  }
  const bool may_be_any =
      item_named(*select_, column) != nullptr || has_name({"rowid", "oid", "_rowid_"}, column.text);
  if (streams.none() && may_be_any) return ~Sources();
  return streams | others;
}

bool Join::has_column(const Source& source, std::string_view name) const {
  return has_name(connection_->columns_of(*source.stream), name) || same_name(name, row_id_name) ||
         same_name(name, time_name);
}

}  // namespace setsuna::sql
