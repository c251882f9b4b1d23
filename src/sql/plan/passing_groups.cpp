#include "passing_groups.hpp"

namespace setsuna::sql {

class PassingGroups::PartReader final : public Reader {
 public:
  PartReader(const Totals& totals, const Part* part) : totals_(totals) {
    if (part == nullptr) return;
    next_ = part->passed.begin();
    end_ = part->passed.end();
  }

  [[nodiscard]] bool at_end() const override { return next_ == end_; }
  void step() override { ++next_; }
  [[nodiscard]] Value value(size_t column) const override {
    return totals_.result(&next_->entry->kept, column);
  }

 private:
  const Totals& totals_;
  Ranking::const_iterator next_;
  Ranking::const_iterator end_;
};

bool PassingGroups::Passed::operator<(const Passed& other) const {
  for (size_t i = 0; i < terms.size(); ++i) {
    const auto order = terms[i].key <=> other.terms[i].key;
    if (order != 0) return terms[i].descending ? order > 0 : order < 0;
  }
  const auto order = compare_keys(entry->key, other.entry->key);
  return !terms.empty() && terms[0].descending ? order > 0 : order < 0;
}

PassingGroups::PassingGroups(Workspace& workspace, const Grouping& grouping)
    : totals_(workspace, grouping.calls, whole_key(grouping)),
      sought_(workspace, grouping.calls[0].block.key().sought) {
  for (const Node& term : grouping.order) descending_.push_back(term.text == "DESC");
  if (!grouping.conditions.empty() || !grouping.order.empty())
    test_.emplace(workspace, make_test(workspace, grouping), workspace.own_stream());
}

std::vector<Node> PassingGroups::whole_key(const Grouping& grouping) {
  std::vector<Node> key = grouping.calls[0].block.key().of_row;
  key.insert(key.end(), grouping.key.begin(), grouping.key.end());
  return key;
}

Node PassingGroups::make_test(Workspace& workspace, const Grouping& grouping) {
  Node select = make_select(make(Kind::number, "1"));
  for (const Node& term : grouping.order)
    select[0].children.push_back(make(Kind::item, "", term[0]));
  if (!grouping.conditions.empty())
    select.children.push_back(make(Kind::where, "", all_of(grouping.conditions)));

  for (size_t number = 0; number < grouping.calls.size(); ++number) {
    const Node result = workspace.add(
        {.value = [this, number](const Moment&) { return totals_.result(judged_, number); }});
    for_each_within(select, [&](Node& node) {
      if (node.is(Kind::column, computed_column(number))) node = result;
    });
  }
  return make_query(std::move(select));
}

void PassingGroups::advance(const Moment& moment) {
  totals_.advance(moment);
  totals_.settle([this](const Entry& entry) { update(entry); });
}

void PassingGroups::expire() {
  totals_.expire();
  totals_.settle([this](const Entry& entry) { update(entry); });
}

std::unique_ptr<ComputedRows::Reader> PassingGroups::read() const {
  return std::make_unique<PartReader>(totals_, part_);
}

void PassingGroups::update(const Entry& entry) {
  const int added = (entry.kept.is_new ? 1 : 0) - (entry.kept.rows == 0 ? 1 : 0);
  std::optional<Passed> passed = judge(entry);
  const auto place = places_.find(&entry);
  const bool had_passed = place != places_.end();
  if (added == 0 && had_passed == passed.has_value() && (!passed || descending_.empty())) return;

  std::string_view rest = entry.key;
  for (size_t i = 0; i < sought_.size(); ++i) take_value(rest);
  auto& listed = *parts_.find_or_add(entry.key.substr(0, entry.key.size() - rest.size())).first;
  Part& part = listed.kept;
  if (had_passed) {
    part.passed.erase(place->second);
    places_.erase(place);
  }
  if (passed) places_.emplace(&entry, part.passed.insert(std::move(*passed)).first);
  if ((part.groups += added) == 0) parts_.erase(listed);
}

std::optional<PassingGroups::Passed> PassingGroups::judge(const Entry& entry) {
  judged_ = &entry.kept;
  if (judged_->rows == 0 || totals_.result(judged_, 0).integer() == 0) return std::nullopt;
  if (!test_) return Passed{{}, &entry};
  std::optional<Passed> passed;
  const auto pass = [&](const auto& sort_value) {
    passed = {{}, &entry};
    for (const bool descending : descending_)
      passed->terms.push_back({SortKey(sort_value(passed->terms.size())), descending});
    return false;
  };
  try {
    test_->run({}, [&](const Statement& row) {
      return pass([&](size_t term) { return row.value(static_cast<int>(term) + 1); });
    });
  } catch (const Error&) {
    pass([](size_t /*term*/) { return Value(); });
  }
  return passed;
}

}  // namespace setsuna::sql
