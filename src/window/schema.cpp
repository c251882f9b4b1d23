#include "setsuna/window/schema.hpp"

#include <algorithm>

#include "setsuna/base/names.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/nested.hpp"

namespace setsuna {
namespace {

bool is_path(std::string_view name) { return name.find('.') != std::string_view::npos; }

/// The columns that a record's keys make. A key that SQL could not tell from a built-in column, or
/// from an earlier key, gets a number. One that is given twice is the same column, and the last
/// counts.
Columns columns_of_keys(const Columns& keys) {
  Columns distinct{std::string(row_id_name), std::string(time_name)};
  std::unordered_map<std::string_view, size_t> places;
  for (const std::string& key : keys) {
    if (places.try_emplace(key, distinct.size()).second) distinct.push_back(key);
  }
  distinct = made_unique(std::move(distinct));
  Columns columns(keys.size());
  std::ranges::transform(keys, columns.begin(),
                         [&](const std::string& key) { return distinct[places[key]]; });
  return columns;
}

}  // namespace

Columns Schema::names() const {
  Columns names = columns_;
  std::erase(names, "");
  return names;
}

std::optional<ColumnId> Schema::find(std::string_view name) const {
  const auto found = ids_.find(upper_case(name));
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

void Schema::add(const Columns& names) {
  if (version_ == 0 && !names.empty()) version_ = 1;
  for (const std::string& name : names) {
    std::erase_if(awaited_, [&](const std::string& awaited) { return same_name(awaited, name); });
    // SQL has no way to name these.
    if (name.empty() || name.find('\0') != std::string::npos || find(name)) continue;
    if (ids_.size() < max_columns + 2) {
      add_column(name);
    } else if (!std::exchange(told_of_limit_, true)) {
      report(
          fmt::format("stream {} has {} columns, the limit; {} and later new keys stay in their "
                      "records, but cannot be queried",
                      stream_, max_columns, excerpt(name)));
    }
  }
}

void Schema::keep(std::string_view name) { kept_.insert(upper_case(name)); }

void Schema::await(const std::string& name) {
  add_column(name);
  keep(name);
  awaited_.push_back(name);
}

void Schema::add_column(const std::string& name) {
  const auto place = static_cast<size_t>(std::ranges::find(columns_, "") - columns_.begin());
  columns_.resize(std::max(columns_.size(), place + 1));
  users_.resize(columns_.size());
  columns_[place] = name;
  ids_.emplace(upper_case(name), static_cast<ColumnId>(place));
  has_paths_ = has_paths_ || is_path(name);
  ++version_;
}

void Schema::look_for_paths(const Record& record) {
  std::erase_if(awaited_, [&](const std::string& name) {
    return is_path(name) && !find_nested(record, name).json.empty();
  });
}

std::shared_ptr<const Layout> Schema::layout_for(const std::shared_ptr<const Columns>& names) {
  remove_unused(*names);
  if (auto layout = last_layout_.lock(); layout && layout->names == names) return layout;
  std::weak_ptr<const Layout>& known = layouts_[*names];
  std::shared_ptr<const Layout> layout = known.lock();
  if (!layout) known = layout = make_layout(names);
  last_layout_ = layout;
  return layout;
}

std::shared_ptr<const Layout> Schema::make_layout(const std::shared_ptr<const Columns>& names) {
  add(columns_of_keys(*names));
  auto layout = std::make_shared<Layout>(match(names));
  for (size_t at = 0; at < layout->places.size(); ++at) {
    if (layout->places[at] != Layout::absent) ++users_[at];
  }
  return layout;
}

Layout Schema::match(const std::shared_ptr<const Columns>& names) const {
  const Columns columns = columns_of_keys(*names);
  std::vector<uint16_t> places;
  for (size_t place = 0; place < columns.size(); ++place) {
    const auto id = find(columns[place]);
    if (!id) continue;
    const auto at = static_cast<size_t>(*id);
    places.resize(std::max(places.size(), at + 1), Layout::absent);
    places[at] = static_cast<uint16_t>(place);
  }
  return {names, std::move(places), this};
}

void Schema::release(const Layout& layout) {
  layouts_.erase(*layout.names);
  for (size_t at = 0; at < layout.places.size(); ++at) {
    if (layout.places[at] != Layout::absent && --users_[at] == 0)
      unused_.push_back(static_cast<ColumnId>(at));
  }
}

void Schema::remove_unused(const Columns& but_these) {
  if (unused_.empty()) return;
  std::set<std::string> wanted = kept_;
  for (const std::string& name : but_these) wanted.insert(upper_case(name));
  for (const ColumnId id : std::exchange(unused_, {})) {
    std::string& name = columns_[static_cast<size_t>(id)];
    if (name.empty() || users_[static_cast<size_t>(id)] > 0 || wanted.contains(upper_case(name)))
      continue;
    ids_.erase(upper_case(std::exchange(name, {})));
    ++version_;
  }
}

Field Schema::nested(const Record& record, ColumnId column) const {
  const std::string& name = columns_[static_cast<size_t>(column)];
  const Member member = is_path(name) ? find_nested(record, name) : Member();
  std::string unused;
  if (!member.has_escapes()) return member.unescaped(unused);
  const auto [text, added] = unescaped_.try_emplace(member.json.data());
  return added ? member.unescaped(text->second) : Field{text->second};
}

}  // namespace setsuna
