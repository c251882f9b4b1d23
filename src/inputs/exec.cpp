#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <future>

#include "kinds.hpp"
#include "read_stream.hpp"
#include "setsuna/base/child_process.hpp"
#include "setsuna/base/duration.hpp"
#include "setsuna/base/section.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

using namespace std::chrono_literals;

constexpr Duration first_back_off = 1s;
/// A run that lasts this long starts the back-off anew.
constexpr Duration longest_back_off = 1min;
/// A command that runs at intervals has this long, or one interval.
constexpr Duration least_timeout = 1min;

/// Runs a command and reads its output: again whenever it has ended, or at each interval.
class ExecInput final : public Input {
 public:
  ExecInput(const InputSettings& settings, std::shared_ptr<Intake> intake)
      : records_(settings.records),
        interval_(settings.interval),
        command_(at_place("command",
                          [&] { return find_plain_command(needed(settings.command, "command")); })),
        intake_(std::move(intake)) {
    outline_format(records_);
  }

  /// Without its arguments, which may hold secrets.
  [[nodiscard]] std::string name() const override { return "exec " + command_.words[0]; }

  void run(const StopFlag& stop) override {
    Duration back_off{};
    Duration pause{};
    do {
      const Duration start = steady_time();
      const std::optional<std::string> failure = run_once(stop);
      const Duration taken = steady_time() - start;
      if (stop.is_raised()) return;
      if (interval_) {
        pause = *interval_ - taken % *interval_;
        if (failure) intake_->complain(fmt::format("{} {}", command_.words[0], *failure));
      } else {
        pause = back_off = taken >= longest_back_off
                               ? first_back_off
                               : std::clamp(2 * back_off, first_back_off, longest_back_off);
        intake_->complain(fmt::format("{} {}; starting it again in {}", command_.words[0],
                                      failure.value_or("has ended"), format_duration(pause)));
      }
    } while (!stop.is_raised(pause));
  }

 private:
  std::optional<std::string> run_once(const StopFlag& stop) {
    try {
      std::array<int, 2> ends{};
      const int made = pipe2(ends.data(), O_CLOEXEC);
      const Descriptor output(made == 0 ? ends[0] : -1, "cannot be given a pipe");
      const ChildProcess child(command_, "", Descriptor(ends[1], "").number());
      return read_output(child, output, stop);
    } catch (const Error& error) {
      return error.what();
    }
  }

  std::optional<std::string> read_output(const ChildProcess& child, const Descriptor& output,
                                         const StopFlag& stop) {
    // Its output may end long before it does, or be kept open by what it has left behind.
    const StopFlag ended;
    auto reading = std::async(std::launch::async, [&]() -> std::optional<std::string> {
      try {
        read_stream(output.number(), *intake_->make_format(records_, command_.words[0]), *intake_,
                    stop, &ended);
        return std::nullopt;
      } catch (const Error& error) {
        child.signal(SIGKILL);
        return fmt::format("was ended for its output: {}", error.what());
      }
    });
    const auto ending = child.wait(
        interval_ ? std::optional(std::max(*interval_, least_timeout)) : std::nullopt, &stop);
    child.signal(SIGTERM);
    ended.raise();
    const std::optional<std::string> failure = reading.get();
    return failure ? failure : ending.failure;
  }

  FormatSettings records_;
  std::optional<Duration> interval_;
  Command command_;
  std::shared_ptr<Intake> intake_;
};

}  // namespace

std::unique_ptr<Input> make_exec_input(const InputSettings& settings,
                                       const std::shared_ptr<Intake>& intake) {
  return std::make_unique<ExecInput>(settings, intake);
}

}  // namespace setsuna
