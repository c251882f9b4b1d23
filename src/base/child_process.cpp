#include "setsuna/base/child_process.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>
#include <vector>

#include "setsuna/base/descriptor.hpp"
#include "setsuna/base/duration.hpp"
#include "setsuna/base/error.hpp"

namespace setsuna {
namespace {

/// How long a program has between SIGTERM and SIGKILL.
constexpr Duration grace = std::chrono::seconds(1);

std::vector<char*> environment_with(std::vector<std::string>& variables) {
  std::vector<char*> all;
  for (char** own = environ; *own != nullptr; ++own) {
    const std::string_view name(*own, std::strcspn(*own, "=") + 1);
    const auto replaces = [&](const std::string& variable) { return variable.starts_with(name); };
    if (std::ranges::none_of(variables, replaces)) all.push_back(*own);
  }
  for (std::string& variable : variables) all.push_back(variable.data());
  all.push_back(nullptr);
  return all;
}

/// Returns 0 or an errno.
int spawn(pid_t& id, Command command, int input, int output) {
  auto [path, words, variables] = std::move(command);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  for (const int number : {SIGPIPE, SIGXFSZ, SIGINT, SIGTERM}) sigaddset(&signals, number);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  const int code = posix_spawn(&id, path.c_str(), &files, &attributes, arguments.data(),
                               environment_with(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return code;
}

bool ends_within(pid_t id, Duration patience, const StopFlag* stop = nullptr) {
  const Descriptor process(static_cast<int>(syscall(SYS_pidfd_open, id, 0)), "cannot be watched");
  const Duration deadline = steady_time() + patience;
  for (Duration left = patience; left.count() > 0; left = deadline - steady_time()) {
    std::array<pollfd, 2> watched{
        {{process.number(), POLLIN}, {stop != nullptr ? stop->descriptor() : -1, POLLIN}}};
    if (poll(watched.data(), watched.size(),
             static_cast<int>(std::min<int64_t>(left.count(), INT_MAX))) > 0)
      return watched[0].revents != 0;
  }
  return false;
}

}  // namespace

ChildProcess::ChildProcess(const Command& command, std::string_view input, int output) {
  const Descriptor file(memfd_create("setsuna-event", MFD_CLOEXEC), "cannot be given its input");
  int code = write_all(file.number(), input);
  lseek(file.number(), 0, SEEK_SET);
  if (code == 0) code = spawn(id_, command, file.number(), output);
  if (code == ENOEXEC) {
    // As with execvp, a file with no #! line is a shell script. Its arguments stay arguments.
    std::vector<std::string> words{"sh", command.path};
    words.insert(words.end(), command.words.begin() + 1, command.words.end());
    code = spawn(id_, {"/bin/sh", std::move(words), command.variables}, file.number(), output);
  }
  if (code != 0) throw system_failure("cannot be started", code);
}

// Reaping waits until here, so that `signal` can never reach a new owner of the id.
ChildProcess::~ChildProcess() { waitpid(id_, nullptr, 0); }

ChildProcess::Ending ChildProcess::wait(std::optional<Duration> timeout,
                                        const StopFlag* stop) const {
  if ((timeout || stop != nullptr) && !ends_within(id_, timeout.value_or(max_duration), stop)) {
    signal(SIGTERM);
    ends_within(id_, grace);
    signal(SIGKILL);
    if (!timeout || (stop != nullptr && stop->is_raised())) return {"was stopped"};
    return {fmt::format("timed out after {} and was killed", format_duration(*timeout)), true};
  }
  siginfo_t end{};
  waitid(P_PID, static_cast<id_t>(id_), &end, WEXITED | WNOWAIT);
  if (end.si_code != CLD_EXITED) {
    return {fmt::format("was ended by signal {} ({})", end.si_status, sigdescr_np(end.si_status))};
  }
  if (end.si_status != 0) return {fmt::format("failed with exit status {}", end.si_status)};
  return {};
}

void ChildProcess::signal(int number) const { kill(-id_, number); }

}  // namespace setsuna
