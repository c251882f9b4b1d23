#pragma once

#include <string_view>

#include "sqlite/connection.hpp"
#include "syntax/tree.hpp"

namespace setsuna::sql {

/// SQLite's messages name things. This throws one again, pointing at that thing in the user's text:
/// as UnknownColumn if a stream lacks a column.
[[noreturn]] void throw_located(const Error& error, const Node& query, std::string_view text,
                                const Connection& connection);

/// Throws UnknownColumn, pointing at the name.
[[noreturn]] void throw_no_column(const Window& stream, const Node& name, std::string_view text,
                                  Columns aliases = {});

}  // namespace setsuna::sql
