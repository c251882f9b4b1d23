#include "planner.hpp"

#include "aggregation.hpp"
#include "block.hpp"
#include "dialect/traits.hpp"
#include "lookups.hpp"
#include "membership.hpp"
#include "push_down.hpp"
#include "selection.hpp"
#include "setsuna/base/names.hpp"

namespace setsuna::sql {
namespace {

class Planner {
 public:
  Planner(Workspace& workspace, Evaluation evaluation)
      : workspace_(workspace), maintains_(evaluation == Evaluation::maintained) {}

  /// `reason` says why a reader wants all the rows, in case that is all that forces a scan.
  void plan(Node& query, Demand demand, const std::string& reason) {
    for_each_within(query, inline_ctes);
    for (Node& child : query.children) plan_expressions(child);
    plan_blocks(query, demand, reason);
  }

  Findings findings;

 private:
  /// Subqueries in expressions go first, as the bounds of the blocks around them may be among them.
  /// `only_truth` says that NULL and false are the same to the node's reader.
  void plan_expressions(Node& node, bool only_truth = false) {
    if (node.kind == Kind::in) ask_for_member(node, only_truth, workspace_.connection());
    if (node.kind == Kind::exists && maintains_) count_for_exists(node, workspace_.connection());
    const bool passes_truth_on =
        node.kind == Kind::where || node.kind == Kind::having ||
        (only_truth && (node.is(Kind::binary, "AND") || node.is(Kind::binary, "OR")));
    for (Node& child : node.children) {
      if (child.kind != Kind::query || node.kind == Kind::derived || node.kind == Kind::cte) {
        plan_expressions(child, passes_truth_on);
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
        if (maintains_ && maintain(query, select, demand)) continue;
      } catch (const NotMaintained& refusal) {
        reason = refusal.reason;
      }
      const Site site{query, select, demand};
      const bool hands_rows_on = push_down_conditions(select) && is_row_by_row(select) &&
                                 query.find(Kind::order_by) == nullptr && site.stops_early();
      for (Node* source : sources_of(select)) {
        if (source->kind == Kind::derived)
          plan_blocks((*source)[0], hands_rows_on ? Demand::first_rows : Demand::all_rows, reason);
      }
      plan_lookups(site, reason, workspace_, findings);
    }
    if (Node* with = query.find(Kind::with)) plan_ctes(query, *with, reason);
  }

  bool maintain(Node& query, Node& select, Demand demand) {
    if (select.find(Kind::from) == nullptr) return false;
    if (!aggregates(select)) return maintain_rows(query, select, demand);
    maintain_aggregation({query, select, demand}, workspace_, findings);
    return true;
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

  /// Hands a select that needs only a few of a stream's rows just those. Returns whether it did,
  /// or found that SQLite stops early anyway.
  bool maintain_rows(Node& query, Node& select, Demand demand) {
    const std::vector<Node*> sources = sources_of(select);
    if (sources.size() > 1) throw NotMaintained{"it is part of a join"};
    if (!is_row_by_row(select))
      throw NotMaintained{"DISTINCT or a window function needs all its rows"};
    if (only_select(query) == nullptr) throw NotMaintained{"it is part of a compound query"};
    if (sources[0]->kind != Kind::stream) return false;

    Block block(select, workspace_.connection());
    const Cut cut(query, block);
    if (cut.key && !cut.rows) throw NotMaintained{"all its rows have to be sorted"};
    if ((!cut.rows && demand == Demand::all_rows) || !block.key().sought.empty()) return false;
    if (!cut.key && select.find(Kind::where) == nullptr) return true;

    // The list comes in the order asked for. The oldest N need them all, for when they leave.
    const bool list_is_cut = cut.rows && (cut.key || cut.descending);
    if (list_is_cut) block.limit(cut);
    const auto& rows =
        findings.keep<Selection>(workspace_, block.range(), cut.descending && !cut.key);
    findings.follows_record |= block.follows_record();
    const Node list = workspace_.add({.meaning = "a maintained list of " + block.describe(),
                                      .rows = pointer_to<PickedRows>(rows)});
    sources[0]->children.push_back(make(Kind::list, "", list));
    select.erase(Kind::where);
    if (list_is_cut) query.erase(Kind::limit);
    drop_order(query);
    return true;
  }

  Workspace& workspace_;
  bool maintains_;
};

}  // namespace

Findings maintain_blocks(Node& query, Demand demand, Evaluation evaluation, Workspace& workspace) {
  Planner planner(workspace, evaluation);
  planner.plan(query, demand, "all its rows are needed");
  return std::move(planner.findings);
}

}  // namespace setsuna::sql
