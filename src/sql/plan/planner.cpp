#include "planner.hpp"

#include <map>

#include "block.hpp"
#include "dialect/traits.hpp"
#include "selection.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"
#include "totals.hpp"

namespace setsuna::sql {
namespace {

/// One aggregate call, in terms of its stream.
struct Call {
  Node* place;
  const AggregateKind* kind;
  Block block;
  Node argument;
};

class Planner {
 public:
  explicit Planner(Workspace& workspace) : workspace_(workspace) {}

  /// `reason` says why a reader wants all the rows, in case that is all that forces a scan.
  void plan(Node& query, Demand demand, const std::string& reason) {
    for (Node& child : query.children) plan_expressions(child);
    plan_blocks(query, demand, reason);
  }

  Findings findings;

 private:
  /// Subqueries in expressions go first, as the bounds of the blocks around them may be among them.
  void plan_expressions(Node& node) {
    for (Node& child : node.children) {
      if (child.kind != Kind::query || node.kind == Kind::derived || node.kind == Kind::cte) {
        plan_expressions(child);
      } else {
        const bool members = node.kind == Kind::in && &child == &node[1];
        plan(child, members ? Demand::all_rows : Demand::first_rows, "IN needs all its rows");
      }
    }
  }

  void plan_blocks(Node& query, Demand demand, std::string reason) {
    // By index, as clauses after the select may be removed on the way.
    for (size_t i = 0; i < query.children.size(); ++i) {
      Node& select = query[i];
      if (select.kind != Kind::select) continue;
      try {
        if (aggregates(select) ? maintain_totals(query, select)
                               : maintain_rows(query, select, demand))
          continue;
      } catch (const NotMaintained& refusal) {
        reason = refusal.reason;
      }
      plan_sources(select, reason);
    }
    if (Node* with = query.find(Kind::with)) plan_ctes(query, *with, reason);
  }

  void plan_sources(Node& select, const std::string& reason) {
    for (Node* source : sources_of(select)) {
      if (source->kind == Kind::derived) plan_blocks((*source)[0], Demand::all_rows, reason);
      if (source->kind == Kind::stream)
        note(Cost::scan, fmt::format("{} is read for each record: {}", source->text, reason));
    }
  }

  /// A block that was maintained through a CTE no longer names it, and SQLite runs only those
  /// named.
  void plan_ctes(Node& query, Node& with, const std::string& reason) {
    for (size_t i = with.children.size(); i-- > 0;) {
      const bool named = any_within(query, [&](const Node& part) {
        return part.kind == Kind::table && same_name(part.text, with[i].text);
      });
      if (named) {
        plan_blocks(with[i].children.back(), Demand::all_rows, reason);
      } else {
        with.children.erase(with.children.begin() + static_cast<int64_t>(i));
      }
    }
    if (with.children.empty()) query.erase(Kind::with);
  }

  void note(Cost cost, std::string reason) {
    findings.cost = std::max(findings.cost, cost);
    if (std::ranges::count(findings.reasons, reason) == 0)
      findings.reasons.push_back(std::move(reason));
  }

  template <typename Kept, typename... Arguments>
  Kept& keep(Arguments&&... arguments) {
    auto state = std::make_unique<Kept>(workspace_, std::forward<Arguments>(arguments)...);
    Kept& kept = *state;
    findings.states.push_back(std::move(state));
    return kept;
  }

  /// Turns an aggregating select into one of parameters, with no FROM. Returns whether it did.
  bool maintain_totals(Node& query, Node& select) {
    if (select.find(Kind::group_by) != nullptr) throw NotMaintained{"GROUP BY needs all its rows"};
    if (select.find(Kind::from) == nullptr) return false;
    if (only_select(query) == nullptr && query.find(Kind::order_by) != nullptr) {
      throw NotMaintained{"it is part of a sorted compound query"};
    }
    const Block block(select, workspace_.connection());
    Node* having = select.find(Kind::having);
    std::vector<Call> calls;
    collect_calls(select[0], block, calls);
    if (having != nullptr) collect_calls(*having, block, calls);

    std::map<std::string, Totals*> totals;
    std::map<std::string, Node> results;
    for (Call& call : calls) {
      const std::string rows = call.block.describe();
      if (!totals.contains(rows))
        totals[rows] = &keep<Totals>(call.block.range(), call.block.later_conditions());
      const std::string text = print(*call.place);
      if (!results.contains(text)) results.emplace(text, add_total(*totals[rows], call));
      *call.place = results.at(text);
    }
    Node result = make(Kind::select, "", std::move(select[0]));
    if (having != nullptr)
      result.children.push_back(make(Kind::where, "", std::move((*having)[0])));
    select = std::move(result);
    // It is one row at most, and the terms may name columns that are gone.
    query.erase(Kind::order_by);
    return true;
  }

  Node add_total(Totals& totals, const Call& call) {
    const std::vector<Node>& arguments = (*call.place)[0].children;
    Parameter result =
        totals.add(*call.kind, call.argument, arguments.size() > 1 ? &arguments[1] : nullptr);
    result.meaning =
        fmt::format("{}, maintained over {}", print(*call.place), call.block.describe());
    if (call.kind->cost == AggregateKind::Cost::logarithmic) {
      note(Cost::logarithmic, fmt::format("{} keeps its values sorted", call.kind->name));
    }
    return workspace_.add(std::move(result), is_number(*call.place));
  }

  /// Finds the aggregate calls, and makes sure that nothing else needs the rows.
  void collect_calls(Node& node, const Block& block, std::vector<Call>& calls) {
    if (is_aggregate_call(node)) return calls.push_back(read_call(node, block));
    if (node.kind == Kind::column || node.kind == Kind::star) {
      throw NotMaintained{fmt::format("{} stands outside an aggregate", print(node))};
    }
    if (node.kind == Kind::over) throw NotMaintained{"it has a window function"};
    if (node.kind == Kind::query) return require_self_contained(node);
    for (Node& child : node.children) collect_calls(child, block, calls);
  }

  static Call read_call(Node& node, Block block) {
    const AggregateKind* kind = find_aggregate(node.text);
    const std::vector<Node>& arguments = node[0].children;
    if (kind == nullptr || !node.label.empty() || (kind->ordered && !block.oldest_first()) ||
        (arguments.size() > 1 && !is_row_independent(arguments[1]))) {
      throw NotMaintained{fmt::format("{} is not maintained", print(node))};
    }
    if (const Node* filter = node.find(Kind::filter)) block.restrict((*filter)[0]);
    Node argument =
        arguments.empty() ? make(Kind::number, "1") : block.row_expression(arguments[0]);
    return {&node, kind, std::move(block), std::move(argument)};
  }

  /// SQLite knows best whether a subquery names anything outside itself.
  void require_self_contained(const Node& query) {
    try {
      static_cast<void>(Program(workspace_, query, workspace_.own_stream()));
    } catch (const Error&) {
      throw NotMaintained{"a subquery beside its aggregates names something outside itself"};
    }
  }

  /// Hands a select that needs only a few of a stream's rows just those. Returns whether it did,
  /// or found that SQLite stops early anyway.
  bool maintain_rows(Node& query, Node& select, Demand demand) {
    const std::vector<Node*> sources = sources_of(select);
    if (sources.size() > 1) throw NotMaintained{"it is part of a join"};
    if (!is_row_by_row(select))
      throw NotMaintained{"DISTINCT or a window function needs all its rows"};
    if (only_select(query) == nullptr) throw NotMaintained{"it is part of a compound query"};
    if (sources.empty() || sources[0]->kind != Kind::stream) return false;

    Block block(select, workspace_.connection());
    const Cut cut(query, block);
    if (cut.key && !cut.rows) throw NotMaintained{"all its rows have to be sorted"};
    if (!cut.rows && demand == Demand::all_rows) return false;
    if (!cut.key && select.find(Kind::where) == nullptr) return true;

    // The list comes in the order asked for. The oldest N need them all, for when they leave.
    const bool list_is_cut = cut.rows && (cut.key || cut.descending);
    if (list_is_cut) block.limit(cut);
    const RowList& rows = keep<Selection>(block.range(), cut.descending && !cut.key).rows();
    const Node list =
        workspace_.add({.meaning = "a maintained list of " + block.describe(), .rows = &rows});
    sources[0]->children.push_back(make(Kind::list, "", list));
    select.erase(Kind::where);
    query.erase(Kind::order_by);
    if (list_is_cut) query.erase(Kind::limit);
    // With no OFFSET, SQLite would feel free to apply the LIMIT after an outer query's sort.
    Node* limit = query.find(Kind::limit);
    if (limit != nullptr && limit->children.size() == 1)
      limit->children.push_back(make(Kind::number, "0"));
    return true;
  }

  Workspace& workspace_;
};

}  // namespace

Findings maintain_blocks(Node& query, Demand demand, Workspace& workspace) {
  Planner planner(workspace);
  planner.plan(query, demand, "all its rows are needed");
  return std::move(planner.findings);
}

}  // namespace setsuna::sql
