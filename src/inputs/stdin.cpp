#include <unistd.h>

#include "kinds.hpp"
#include "read_stream.hpp"

namespace setsuna {
namespace {

class StdinInput final : public Input {
 public:
  StdinInput(const InputSettings& settings, std::shared_ptr<Intake> intake)
      : intake_(std::move(intake)), format_(intake_->make_format(settings.records, name())) {}

  [[nodiscard]] std::vector<Claim> claims() const override { return {{"standard input"}}; }
  [[nodiscard]] std::string name() const override { return "stdin"; }
  void run(const StopFlag& stop) override { read_stream(STDIN_FILENO, *format_, *intake_, stop); }

 private:
  std::shared_ptr<Intake> intake_;
  std::unique_ptr<Format> format_;
};

}  // namespace

std::unique_ptr<Input> make_stdin_input(const InputSettings& settings,
                                        const std::shared_ptr<Intake>& intake) {
  return std::make_unique<StdinInput>(settings, intake);
}

}  // namespace setsuna
