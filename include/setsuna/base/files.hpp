#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "setsuna/base/descriptor.hpp"

namespace setsuna {

/// The paths that a pattern with `*`, `?`, `[…]` or `{…}` finds, in order. `/**/` stands for up to
/// eight folders.
std::vector<std::string> find_files(const std::string& pattern);

/// All of a file, unpacked if it is gzipped. Throws Error.
std::string read_file(const std::string& path);

/// In the order of their names. None if it cannot be read.
std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder);

/// Up to so many bytes of a file. None if it cannot be read.
std::string read_at(const Descriptor& file, off_t offset, size_t size);

// Each throws Error.

Descriptor open_to_read(const std::string& path);
/// As it is. `path` is for the message.
std::string read_all(const Descriptor& file, const std::string& path);
/// Replaces a file, or makes one that only this user can read. With `syncs`, it then outlasts a
/// loss of power.
void write_private_file(const std::filesystem::path& path, std::string_view bytes, bool syncs);
/// Makes its list of names outlast one.
void sync_folder(const std::filesystem::path& folder);

}  // namespace setsuna
