#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <vector>

#include "kinds.hpp"
#include "progress.hpp"

namespace setsuna {
namespace {

/// What a pipe holds, and about the most text that a batch with narrow offsets takes.
constexpr size_t read_size = 64 * 1024UL;

/// Reads standard input, and hands over the records of each read at once.
class PipeInput final : public Input {
 public:
  PipeInput(std::unique_ptr<Format> format, BatchSink& sink)
      : format_(std::move(format)), sink_(sink) {}

  [[nodiscard]] std::string name() const override { return "stdin"; }

  void run(const StopFlag& stop) override {
    struct stat status {};
    const bool is_file = fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode);
    Progress progress(is_file ? status.st_size : 0);
    std::vector<char> buffer(read_size);
    while (true) {
      std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN}, {stop.descriptor(), POLLIN}}};
      const auto patience = format_->patience();
      const auto start = std::chrono::steady_clock::now();
      poll(watched.data(), watched.size(),
           patience ? static_cast<int>(
                          std::max<int64_t>(0, std::chrono::ceil<Duration>(*patience).count()))
                    : -1);
      // A file is never silent, however the scheduler treats us.
      if (!is_file)
        format_->waited(std::chrono::floor<Format::Wait>(std::chrono::steady_clock::now() - start),
                        wall_time(), sink_);
      if (watched[1].revents != 0)
        return format_->end(Format::Ending::interrupted, wall_time(), sink_);
      if (watched[0].revents == 0) continue;

      const ssize_t size = read(STDIN_FILENO, buffer.data(), buffer.size());
      if (size == 0) return format_->end(Format::Ending::complete, wall_time(), sink_);
      if (size > 0) {
        progress.add(size);
        format_->read({buffer.data(), static_cast<size_t>(size)}, wall_time(), sink_);
      } else if (errno != EINTR && errno != EAGAIN) {
        throw system_failure("cannot read the input", errno);
      }
    }
  }

 private:
  std::unique_ptr<Format> format_;
  BatchSink& sink_;
};

}  // namespace

std::unique_ptr<Input> make_pipe_input(const InputSettings& settings,
                                       const std::shared_ptr<Intake>& intake) {
  if (settings.serves()) return nullptr;
  return std::make_unique<PipeInput>(make_format(settings.records, intake->counters()),
                                     intake->sink());
}

}  // namespace setsuna
