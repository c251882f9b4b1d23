#include "program.hpp"

#include <map>
#include <set>

#include "dialect/lower.hpp"

namespace setsuna::sql {

Node Workspace::add(Parameter parameter, bool is_number) {
  parameters_.push_back(std::move(parameter));
  return {.kind = Kind::parameter,
          .text = fmt::format("?{}", parameters_.size()),
          .label = is_number ? "NUMBER" : ""};
}

Program::Program(Workspace& workspace, Node query, const Window& stream)
    : statement_(workspace.connection(), compile(workspace, std::move(query), stream)) {}

std::string Program::compile(Workspace& workspace, Node query, const Window& stream) {
  std::map<ColumnId, Node> fields;
  std::set<int> numbers;
  for_each_within(query, [&](Node& node) {
    if (node.kind == Kind::field) {
      const ColumnId column = stream.column(node.text);
      const auto read = [column, reader = ColumnReader()](const Moment& moment) mutable {
        return reader.read(*moment.record, column);
      };
      if (!fields.contains(column))
        fields.emplace(column, workspace.add({print(node), read}, column == row_id_column));
      node = fields.at(column);
    }
    if (node.kind == Kind::parameter) numbers.insert(Workspace::number_of(node));
  });
  for (const int number : numbers) bound_.emplace_back(number, &workspace.parameter(number));
  lower(query);
  return print_statement(query);
}

std::vector<std::string> Program::result_names() const {
  std::vector<std::string> names(static_cast<size_t>(statement_.size()));
  for (size_t i = 0; i < names.size(); ++i) names[i] = statement_.name(static_cast<int>(i));
  return names;
}

std::vector<std::string> Program::describe() const {
  std::vector<std::string> lines{std::string(statement_.text())};
  for (const auto& [number, parameter] : bound_) {
    lines.push_back(fmt::format("?{} is {}", number, parameter->meaning));
  }
  return lines;
}

}  // namespace setsuna::sql
