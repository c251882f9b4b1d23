#include "stop_watcher.hpp"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace setsuna {
namespace {

Descriptor take_over_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  // If our parent ignored it, scripts would be reaped before we could learn how they ended.
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return {signalfd(-1, &signals, SFD_CLOEXEC), "cannot watch for signals"};
}

}  // namespace

StopWatcher::StopWatcher(const StopFlag& stop, bool watch_output, std::function<void()> before_exit)
    : stop_(stop),
      before_exit_(std::move(before_exit)),
      signals_(take_over_signals()),
      thread_(&StopWatcher::watch, this, watch_output) {}

StopWatcher::~StopWatcher() {
  done_.raise();
  thread_.join();
}

void StopWatcher::watch(bool watch_output) const {
  constexpr int shell_signal_status = 128;
  // Asked for no event, the output still tells of an error or a hang-up.
  std::array<pollfd, 3> watched{{{done_.descriptor(), POLLIN},
                                 {signals_.number(), POLLIN},
                                 {watch_output ? STDOUT_FILENO : -1, 0}}};
  auto& [done, signal, output] = watched;
  for (bool signalled = false; done.revents == 0;) {
    if (poll(watched.data(), watched.size(), -1) <= 0) continue;
    if (output.revents != 0) {
      output.fd = -1;
      stop_.raise();
    }
    signalfd_siginfo received{};
    if (signal.revents == 0 || read(signal.fd, &received, sizeof received) <= 0) continue;
    if (std::exchange(signalled, true)) {
      before_exit_();
      _exit(shell_signal_status + static_cast<int>(received.ssi_signo));
    }
    stop_.raise();
  }
}

}  // namespace setsuna
