#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace setsuna {

/// A program and its first arguments.
struct Command {
  std::string path;
  std::vector<std::string> words;
  /// As `NAME=value`, beside or in place of our own.
  std::vector<std::string> variables;
};

/// Splits at white space. Quotes and backslashes group as in a shell; nothing is expanded.
std::vector<std::string> split_words(std::string_view line);

/// Splits `line` and finds its program, by PATH if it has no slash. Throws Error if that program
/// could not be run.
Command find_command(std::string_view line);

/// The same, and it refuses what only a shell would understand, such as `|`.
Command find_plain_command(const std::string& line);

}  // namespace setsuna
