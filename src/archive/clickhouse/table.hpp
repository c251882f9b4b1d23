#pragma once

#include "row_binary.hpp"
#include "setsuna/archive/store.hpp"

/// An archive's table: its columns, and how entries and searches are spelled for it.
namespace setsuna::archive {

constexpr int64_t partition_milliseconds = 86'400'000;
/// The number of a row's partition.
std::string partition_of_row();

/// What follows the name in CREATE TABLE.
std::string table_definition();

/// In the order of `append_row`, and of `read_row`.
std::string written_columns();
/// With a byte more than `longest_text`, by which a text is known to be longer.
std::string read_columns(size_t longest_text);
void append_row(std::string& out, const Entry& entry);
Entry read_row(RowReader& reader);

/// What follows WHERE.
std::string condition_of(const Search& search);

}  // namespace setsuna::archive
