#include "signal_watcher.hpp"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "setsuna/engine/run.hpp"

namespace setsuna {
namespace {

Descriptor take_over_signals(bool reloads) {
  // If our parent ignored it, scripts would be reaped before we could learn how they ended.
  std::signal(SIGCHLD, SIG_DFL);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  if (reloads) sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return {signalfd(-1, &signals, SFD_CLOEXEC), "cannot watch for signals"};
}

}  // namespace

SignalWatcher::SignalWatcher(Reactions reactions)
    : reactions_(std::move(reactions)),
      signals_(take_over_signals(reactions_.reload != nullptr)),
      thread_(&SignalWatcher::watch, this) {}

SignalWatcher::~SignalWatcher() {
  done_.raise();
  thread_.join();
}

void SignalWatcher::watch() const {
  constexpr int shell_signal_status = 128;
  // Asked for no event, the output still tells of an error or a hang-up.
  std::array<pollfd, 3> watched{
      {{done_.descriptor(), POLLIN}, {signals_.number(), POLLIN}, {STDOUT_FILENO, 0}}};
  auto& [done, signal, output] = watched;
  for (bool signalled = false; done.revents == 0;) {
    if (poll(watched.data(), watched.size(), -1) <= 0) continue;
    if (output.revents != 0) {
      output.fd = -1;
      reactions_.abandon(EventSink::Haste::start_no_more);
      reactions_.stop();
    }
    signalfd_siginfo received{};
    if (signal.revents == 0 || read(signal.fd, &received, sizeof received) <= 0) continue;
    if (received.ssi_signo == SIGHUP) {
      reactions_.reload();
      continue;
    }
    if (std::exchange(signalled, true)) {
      reactions_.abandon(EventSink::Haste::end_now);
      _exit(shell_signal_status + static_cast<int>(received.ssi_signo));
    }
    reactions_.stop();
  }
}

void hold_back_reloads() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace setsuna
