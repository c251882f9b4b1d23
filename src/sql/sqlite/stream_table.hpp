#pragma once

#include <deque>

#include "setsuna/window/window.hpp"

namespace setsuna::sql {

class Connection;

/// Rows that the planner has picked, in the order in which to read them.
using RowList = std::deque<Row>;
constexpr const char* row_list_type = "setsuna rows";

/// Makes the window's visible rows a table of its name, with the connection's columns for it.
/// Written as `name(?)`, with a RowList bound, the table has those rows instead.
void declare_stream(Connection& connection, const Window& window);

}  // namespace setsuna::sql
