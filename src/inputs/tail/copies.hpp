#pragma once

#include "followed_file.hpp"

/// Rotation by `copytruncate` makes a new file of lines that have mostly been read.
namespace setsuna {

/// As `app.log.1`, `app.log-20270102` and `app.1.log` are after `app.log`.
bool is_named_after(std::string_view path, std::string_view original);

/// How many bytes of a new file have been read in the original: 0 if it is no copy, and none if
/// that does not show yet.
std::optional<off_t> copied_bytes(const Descriptor& file, FollowedFile& original);

}  // namespace setsuna
