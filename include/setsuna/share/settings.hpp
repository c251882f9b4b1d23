#pragma once

#include <cstdint>
#include <string>

#include "setsuna/base/clock.hpp"

namespace setsuna::share {

/// Which of a user's databases. The numbers are only a name: nothing listens on them.
struct Address {
  bool operator==(const Address&) const = default;

  int master_port = 10027;
  int db_port = 9092;
  /// Where the folders are made. Nothing in the environment may change these, or a process started
  /// by cron would not find the database of a login shell.
  std::string memory = "/dev/shm";
  std::string disk = "/var/tmp";
};

/// What a process tells the others about itself. A daemon has one for each of its parts, with the
/// texts of the others empty.
struct Profile {
  int pid = 0;
  Instant started;
  std::string stream;
  /// The user chose the name. Such a stream's rows outlive their writer, and writers share it.
  bool named = false;
  Duration window{};
  /// For `setsuna status`.
  std::string input;
  std::string rule_name;
  std::string rule;
  /// A daemon's configuration.
  std::string file;
  std::string output;
  std::string rollup;
};

}  // namespace setsuna::share
