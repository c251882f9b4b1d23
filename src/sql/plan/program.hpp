#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "sqlite/statement.hpp"
#include "syntax/tree.hpp"

namespace setsuna::sql {

/// Something that we bind to a statement before each run: a value, or rows for a table to read.
struct Parameter {
  /// For `--explain`.
  std::string meaning;
  std::function<Value(const Moment&)> value;
  Pointer rows;
};

/// The connection and the parameters that all the statements made for one query share.
class Workspace {
 public:
  Workspace(Connection& connection, const Window& own_stream)
      : connection_(connection), own_stream_(own_stream) {}

  [[nodiscard]] Connection& connection() const { return connection_; }
  /// The stream whose records the query is asked for.
  [[nodiscard]] const Window& own_stream() const { return own_stream_; }

  /// Returns the node that stands for the parameter.
  Node add(Parameter parameter, bool is_number = false);
  /// From 1.
  static int number_of(const Node& parameter) { return std::stoi(parameter.text.substr(1)); }
  [[nodiscard]] const Parameter& parameter(int number) const {
    return parameters_[static_cast<size_t>(number - 1)];
  }

 private:
  Connection& connection_;
  const Window& own_stream_;
  std::deque<Parameter> parameters_;
};

/// A query in our dialect, compiled, that binds its own parameters.
class Program {
 public:
  /// `:name` reads the moment's record, which is one of `stream`'s. Throws Error.
  Program(Workspace& workspace, Node query, const Window& stream);

  /// Gives each row to `read`, while that returns true. Throws Error.
  template <typename Read>
  void run(const Moment& moment, const Read& read) {
    for (const auto& [number, parameter] : bound_) {
      if (parameter->rows.address != nullptr) {
        statement_.bind(number, parameter->rows);
      } else {
        statement_.bind(number, parameter->value(moment));
      }
    }
    statement_.run(moment.now, read);
  }

  [[nodiscard]] std::vector<std::string> result_names() const;

  /// SQLite's text, then what each parameter stands for.
  [[nodiscard]] std::vector<std::string> describe() const;

 private:
  std::string compile(Workspace& workspace, Node query, const Window& stream);

  std::vector<std::pair<int, const Parameter*>> bound_;
  Statement statement_;
};

}  // namespace setsuna::sql
