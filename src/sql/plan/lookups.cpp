#include "lookups.hpp"

#include "dialect/traits.hpp"
#include "index.hpp"
#include "join.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna::sql {
namespace {

using Sources = Join::Sources;

/// How to find the rows of one source, given the rows of some others.
struct Access {
  /// Best first.
  enum class Way { by_row_id, by_key, not_a_stream, scan, lacks_arguments };

  size_t source;
  Way way = Way::scan;
  /// The rows to index: by the conditions that hold whatever the record.
  std::optional<Block> rows;
  Block::Key key;
  /// Conditions on C_TIME or PKEYIDX that cut the rows at each lookup.
  bool is_cut = false;
  /// Conditions that may turn down any number of the rows found.
  bool is_filtered = false;
};

class Lookups {
 public:
  Lookups(Join join, Workspace& workspace, Findings& findings)
      : join_(std::move(join)), workspace_(workspace), findings_(findings) {}

  void plan(const Site& site, const std::string& reason) {
    const std::vector<Access> order = choose_order();
    std::vector<Index*> indexes;
    indexes.reserve(order.size());
    for (const Access& access : order)
      indexes.push_back(access.way == Access::Way::by_key ? &look_up(access, site) : nullptr);
    for (const Access& access : order) {
      const bool leads = &access == &order.front() && order.size() > 1 && indexes[1] != nullptr;
      if (access.way == Access::Way::scan && !(leads && read_joined(access, order[1], *indexes[1])))
        note_scan(*join_.sources()[access.source].node, reason, findings_);
    }
  }

  static void note_scan(const Node& stream, const std::string& reason, Findings& findings) {
    findings.note(Cost::scan, fmt::format("{} is read for each record: {}", stream.text, reason));
  }

 private:
  /// At each step, the source that is quickest to find from those before it.
  [[nodiscard]] std::vector<Access> choose_order() const {
    std::vector<Access> order;
    Sources placed;
    Sources known;
    while (order.size() < join_.sources().size()) {
      std::optional<Access> best;
      for (size_t i = 0; i < join_.sources().size() && !(best && join_.is_ordered()); ++i) {
        if (placed[i]) continue;
        Access access = find_access(i, known);
        if (!best || access.way < best->way) best = std::move(access);
      }
      placed.set(best->source);
      known.set(best->source, best->way != Access::Way::lacks_arguments);
      order.push_back(std::move(*best));
    }
    return order;
  }

  [[nodiscard]] Access find_access(size_t place, Sources known) const {
    const Join::Source& source = join_.sources()[place];
    if (source.stream == nullptr) {
      // As in `json_each(p.list)`.
      const Node* arguments = source.node->find(Kind::list);
      const bool waits =
          arguments != nullptr && (join_.named_by(*arguments).reset(place) & ~known).any();
      return {place, waits ? Access::Way::lacks_arguments : Access::Way::not_a_stream};
    }
    Access access{.source = place, .rows = Block(*source.node, workspace_.connection())};
    for (const Node& condition : source.conditions) {
      if (join_.named_by(condition).none()) continue;
      const bool is_own = join_.named_by(condition) == Sources().set(place);
      if (is_own && access.rows->restrict_for_any_record(condition)) continue;
      if (!use_comparison(condition, known, access)) access.is_filtered = true;
    }
    return access;
  }

  /// Returns whether it compares the source's row with something known, in a way that helps.
  bool use_comparison(const Node& condition, Sources known, Access& access) const {
    const auto relation = relation_of(condition);
    if (!relation || relation == Relation::unequal) return false;
    const Sources own = Sources().set(access.source);
    const size_t side = join_.named_by(condition[0]) == own ? 0 : 1;
    const Node& sought = condition[1 - side];
    const auto of_row = access.rows->translated(condition[side]);
    if (join_.named_by(condition[side]) != own || !of_row || !is_fixed(*of_row) ||
        (join_.named_by(sought) & ~known).any() || !compares_values(condition))
      return false;

    const bool by_id = is_column(*of_row, row_id_name);
    if (by_id && relation == Relation::equal) access.way = Access::Way::by_row_id;
    if (by_id || (is_column(*of_row, time_name) && relation != Relation::equal))
      return access.is_cut = true;
    if (relation != Relation::equal || access.key.sought.size() == most_lookup_values) return false;
    access.key.of_row.push_back(*of_row);
    access.key.sought.push_back(sought);
    access.way = std::min(access.way, Access::Way::by_key);
    return true;
  }

  Index& look_up(const Access& access, const Site& site) {
    auto& index = findings_.keep<Index>(workspace_, superset(access), access.key.of_row);
    const std::string key = print_list(access.key.of_row);
    read_through(access, index, fmt::format("an index by {} of {}", key, access.rows->describe()),
                 access.key.sought);
    const std::string& stream = access.rows->range().stream->name();
    if (join_.sources().size() == 1 && !access.is_filtered && reads_few(site, *access.rows)) {
      findings_.note(Cost::logarithmic, fmt::format("{} is looked up by {}", stream, key));
    } else {
      findings_.note(
          Cost::matches,
          fmt::format("{} is looked up by {}, and the rows found are read", stream, key));
    }
    return index;
  }

  /// For a join that starts from no key: reads only the rows that will find a partner in `next`.
  bool read_joined(const Access& first, const Access& next, Index& partners) {
    std::vector<Node> key;
    for (const Node& sought : next.key.sought) {
      std::optional<Node> of_row = first.rows->translated(sought);
      if (join_.named_by(sought) != Sources().set(first.source) || !of_row || !is_fixed(*of_row))
        return false;
      key.push_back(std::move(*of_row));
    }
    if (first.is_cut || join_.is_ordered()) return false;
    read_through(
        first, findings_.keep<JoinedRows>(workspace_, superset(first), key, partners),
        fmt::format("those of {} whose {} has a partner", first.rows->describe(), print_list(key)),
        {});
    return true;
  }

  void read_through(const Access& access, const PickedRows& rows, std::string meaning,
                    const std::vector<Node>& key) {
    Node arguments = make(
        Kind::list, "", workspace_.add({.meaning = std::move(meaning), .rows = pointer_to(rows)}));
    arguments.children.insert(arguments.children.end(), key.begin(), key.end());
    join_.sources()[access.source].node->children.push_back(std::move(arguments));
  }

  static RangeSpec superset(const Access& access) {
    RangeSpec range = access.rows->range();
    range.is_retested = true;
    return range;
  }

  static bool reads_few(const Site& site, const Block& rows) {
    if (!is_row_by_row(site.select) || !site.stops_early()) return false;
    try {
      return !Cut(site.query, rows).key;
    } catch (const NotMaintained&) {
      return false;
    }
  }

  static std::string print_list(const std::vector<Node>& key) {
    return key.size() == 1 ? print(key[0]) : print({.kind = Kind::list, .children = key});
  }

  Join join_;
  Workspace& workspace_;
  Findings& findings_;
};

}  // namespace

void plan_lookups(const Site& site, const std::string& reason, Workspace& workspace,
                  Findings& findings) {
  if (site.select.find(Kind::from) == nullptr) return;
  if (auto join = Join::read(site.select, workspace.connection()))
    return Lookups(std::move(*join), workspace, findings).plan(site, reason);
  for (const Node* source : sources_of(site.select)) {
    if (source->kind == Kind::stream) Lookups::note_scan(*source, reason, findings);
  }
}

}  // namespace setsuna::sql
