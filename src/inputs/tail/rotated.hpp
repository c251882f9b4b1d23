#pragma once

#include "file_patterns.hpp"

/// A rotation gives a log's name a number or a date. If there is no time to read between two, there
/// are lines in files that no pattern has found.
namespace setsuna {

/// The files that have had the name of a log since this one lost it, oldest first.
std::vector<FilePatterns::Found> find_successors(const Descriptor& file, const Position& position,
                                                 const FilePatterns& patterns);

/// The copy of what a log held before it was truncated, and the copies made since, oldest first.
std::vector<FilePatterns::Found> find_copies(const Position& before, const FilePatterns& patterns);

}  // namespace setsuna
