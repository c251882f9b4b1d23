#include "aggregation.hpp"

#include <map>

#include "dialect/traits.hpp"
#include "membership.hpp"
#include "one_group.hpp"
#include "passing_groups.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna::sql {
namespace {

void bind_results(Node& clause, const std::map<std::string, Node>& results) {
  for_each_in_this_select(clause, [&](Node& node) {
    if (node.kind == Kind::column) node = results.at(node.text);
    for (Node& child : node.children) {
      Node* operand = child.kind == Kind::query ? operand_of_membership(child) : nullptr;
      if (operand != nullptr) bind_results(*operand, results);
    }
  });
}

/// A select as the calls that it needs of its rows, and expressions of their results alone.
class Aggregation {
 public:
  Aggregation(const Site& site, Workspace& workspace)
      : site_(site), workspace_(workspace), block_(site.select, workspace.connection()) {
    const Node* having = site.select.find(Kind::having);
    if (having != nullptr) conditions_ = conjuncts((*having)[0]);
    if (const Node* group_by = site.select.find(Kind::group_by)) {
      read_key(*group_by);
      add_call(make_call("count"));
      if (const Node* order = site.query.find(Kind::order_by)) read_order(*order);
    }
    for (Node& item : items_.children) {
      if (item.kind == Kind::item && item.text.empty() && item[0].kind == Kind::column)
        item.text = block_.name_of(item[0]);
      extract_calls(item);
    }
    for (Node& condition : conditions_) extract_calls(condition);
  }

  void maintain(Findings& findings) {
    key_.empty() ? maintain_totals(findings) : maintain_groups(findings);
    for (const Call& call : calls_) {
      findings.follows_record |= call.block.follows_record();
      findings.is_keyed |= !call.block.key().sought.empty();
      if (call.kind->cost == AggregateKind::Cost::logarithmic)
        findings.note(Cost::logarithmic,
                      fmt::format("{} keeps its values sorted", call.kind->name));
    }
  }

 private:
  void read_key(const Node& group_by) {
    for (const Node& written : group_by.children) {
      const Node term = make(Kind::term, "", written);
      const Node* key = block_.translated(written) && !integer_literal(written)
                            ? &written
                            : sort_expression(site_.select, term);
      if (key == nullptr) throw NotMaintained{"* stands outside an aggregate"};
      key_.push_back(block_.row_expression(*key));
    }
    // `having ip = :ip` picks rows as well as it picks groups.
    std::erase_if(conditions_, [&](const Node& condition) {
      return relation_of(condition) == Relation::equal &&
             (is_among(key_, condition[0]) || is_among(key_, condition[1])) &&
             block_.add_key(condition);
    });
  }

  void read_order(const Node& order) {
    for (Node term : order.children) {
      const Node* expression = sort_expression(site_.select, term);
      if (expression == nullptr) throw NotMaintained{"* stands outside an aggregate"};
      term[0] = Node(*expression);
      extract_calls(term);
      order_.push_back(std::move(term));
    }
  }

  [[nodiscard]] bool is_among(const std::vector<Node>& key, const Node& expression) const {
    const std::optional<Node> own = block_.translated(expression);
    return own && std::ranges::count(key, print(*own), print) > 0;
  }

  /// Replaces the calls by the columns of their results, and makes sure that nothing else needs the
  /// rows.
  void extract_calls(Node& node) {
    if (is_aggregate_call(node)) {
      node = add_call(node);
    } else if (contains(node, Kind::column) &&
               (is_among(key_, node) || is_among(block_.key().of_row, node))) {
      // It is the same for all the group's rows.
      node = add_call(make_call("last", node), false);
    } else if (node.kind == Kind::column || node.kind == Kind::star) {
      throw NotMaintained{fmt::format("{} stands outside an aggregate", print(node))};
    } else if (node.kind == Kind::over) {
      throw NotMaintained{"it has a window function"};
    } else if (node.kind == Kind::query) {
      require_self_contained(node);
      if (Node* operand = operand_of_membership(node)) extract_calls(*operand);
    } else {
      for (Node& child : node.children) extract_calls(child);
    }
  }

  Node add_call(const Node& written, bool order_matters = true) {
    const std::string text = print(written);
    const auto number =
        static_cast<size_t>(std::ranges::find(calls_, text, &Call::text) - calls_.begin());
    if (number == calls_.size()) {
      calls_.push_back(read_call(written, order_matters));
      numeric_.push_back(is_number(written));
    }
    return make(Kind::column, computed_column(number));
  }

  [[nodiscard]] Call read_call(const Node& written, bool order_matters) const {
    const auto refusal = [&] { return NotMaintained{print(written) + " is not maintained"}; };
    const bool distinct = !written.label.empty();
    const AggregateKind* kind =
        find_aggregate(distinct ? written.text + "_distinct" : written.text);
    if (kind == nullptr || (order_matters && kind->ordered && !block_.oldest_first()))
      throw refusal();

    const std::vector<Node>& arguments = written[0].children;
    Call call{print(written), kind, block_,
              arguments.empty() ? make(Kind::number, "1") : block_.row_expression(arguments[0])};
    if (kind->second == AggregateKind::Second::time) {
      if (!is_column(block_.row_expression(arguments[1]), time_name)) throw refusal();
    } else if (kind->second == AggregateKind::Second::setting) {
      if (!is_row_independent(arguments[1])) throw refusal();
      call.setting = arguments[1];
    }
    if (const Node* filter = written.find(Kind::filter)) call.block.restrict((*filter)[0]);
    if (!key_.empty() && call.block.describe_key() != block_.describe_key()) throw refusal();
    return call;
  }

  /// SQLite knows best whether a subquery names anything outside itself.
  void require_self_contained(Node query) {
    if (Node* operand = operand_of_membership(query)) *operand = make(Kind::literal, "NULL");
    try {
      static_cast<void>(Program(workspace_, std::move(query), workspace_.own_stream()));
    } catch (const Error&) {
      throw NotMaintained{"a subquery beside its aggregates names something outside itself"};
    }
  }

  void maintain_totals(Findings& findings) {
    std::map<std::string, std::vector<Call>> by_key;
    for (const Call& call : calls_) by_key[call.block.describe_key()].push_back(call);
    std::map<std::string, Node> results;
    for (const auto& [key, calls] : by_key) {
      const OneGroup& group = findings.keep<OneGroup>(workspace_, calls);
      for (size_t place = 0; place < calls.size(); ++place) {
        const Call& call = calls[place];
        const auto number =
            static_cast<size_t>(std::ranges::find(calls_, call.text, &Call::text) - calls_.begin());
        Node result =
            workspace_.add({fmt::format("{}, maintained over {}", call.text, call.block.describe()),
                            [&group, place](const Moment&) { return group.result(place); }},
                           numeric_[number]);
        result.keyed = !key.empty();
        results.emplace(computed_column(number), std::move(result));
      }
    }
    replace_select(std::nullopt);
    bind_results(site_.select, results);
    // It is one row at most, and the terms may name columns that are gone.
    site_.query.erase(Kind::order_by);
  }

  void maintain_groups(Findings& findings) {
    Grouping grouping{calls_, key_};
    std::ranges::copy_if(conditions_, std::back_inserter(grouping.conditions), is_fixed);
    const bool keeps_order =
        site_.select.label.empty() && std::ranges::all_of(order_, [](const Node& term) {
          return term.label.empty() && is_fixed(term) && !contains(term, Kind::collate);
        });
    if (keeps_order) grouping.order = order_;

    std::vector<std::string> columns;
    for (const Call& call : calls_)
      columns.push_back(fmt::format("{} is {}", computed_column(columns.size()), call.text));
    const Node groups = workspace_.add(
        {.meaning = fmt::format("the groups that pass, maintained over {}; {}", block_.describe(),
                                join(columns, ", ")),
         .rows = pointer_to<ComputedRows>(findings.keep<PassingGroups>(workspace_, grouping))});
    replace_select(make(Kind::table, declare_computed_table(workspace_.connection(), calls_.size()),
                        make(Kind::list, "", groups)));
    if (keeps_order) {
      drop_order(site_.query);
    } else if (Node* order = site_.query.find(Kind::order_by)) {
      order->children = order_;
    }

    if (grouping.conditions.size() < conditions_.size()) {
      findings.note(Cost::matches,
                    "part of HAVING changes by itself, so it is tested on each group");
    } else if (!keeps_order || !site_.stops_early()) {
      findings.note(Cost::matches, "all the groups that pass are read");
    } else {
      findings.note(Cost::logarithmic, "the groups that pass are kept sorted");
    }
  }

  void replace_select(std::optional<Node> source) {
    std::vector<Node>& clauses = site_.select.children;
    clauses = {items_};
    if (source) clauses.push_back(make(Kind::from, "", std::move(*source)));
    if (!conditions_.empty()) clauses.push_back(make(Kind::where, "", all_of(conditions_)));
  }

  const Site& site_;
  Workspace& workspace_;
  Block block_;
  /// Of GROUP BY, in the stream's terms.
  std::vector<Node> key_;
  std::vector<Call> calls_;
  /// For each call, whether its result is never a text.
  std::vector<bool> numeric_;

  Node items_ = site_.select[0];
  std::vector<Node> conditions_;
  std::vector<Node> order_;
};

}  // namespace

void maintain_aggregation(const Site& site, Workspace& workspace, Findings& findings) {
  if (only_select(site.query) == nullptr && site.query.find(Kind::order_by) != nullptr)
    throw NotMaintained{"it is part of a sorted compound query"};
  Aggregation(site, workspace).maintain(findings);
}

}  // namespace setsuna::sql
