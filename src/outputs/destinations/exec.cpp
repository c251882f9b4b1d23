#include <sys/mman.h>

#include <array>

#include "buffered.hpp"
#include "setsuna/base/child_process.hpp"
#include "setsuna/base/gzip.hpp"

namespace setsuna {
namespace {

struct Settings : BufferSettings, TextSettings {
  std::optional<Command> command;
  Duration timeout = std::chrono::minutes(5);
};

using Key = Option<Settings>;
using Text = std::string_view;

// clang-format off
constexpr std::array exec_keys{
    Key{"command", "COMMAND", "", [](Settings& s, Text line) { s.command = find_plain_command(std::string(line)); }},
    Key{"command_timeout", "DURATION", "", [](Settings& s, Text time) { s.timeout = parse_length(time); }}};
// clang-format on

class ExecDestination final : public Destination {
 public:
  explicit ExecDestination(const Settings& settings)
      : command_(needed(settings.command, "command")),
        timeout_(settings.timeout),
        gzips_(settings.gzip.value_or(false)),
        text_(settings) {}

  /// Without its arguments, which may hold secrets.
  [[nodiscard]] std::string name() const override { return "exec " + command_.words[0]; }

  void send(const Parcel& parcel, const StopFlag& stop) override {
    const std::string bytes = gzips_ ? gzip(text_.of(parcel)) : text_.of(parcel);
    // In memory, so that a full disk can still be emptied.
    const Descriptor file(memfd_create("setsuna-chunk", MFD_CLOEXEC),
                          "it cannot be given its file");
    if (const int code = write_all(file.number(), bytes); code != 0)
      throw system_failure("it cannot be given its file", code);
    Command command = command_;
    command.words.push_back(fmt::format("/proc/{}/fd/{}", getpid(), file.number()));
    command.variables = {"SETSUNA_CHUNK=" + parcel.id};
    if (const auto failure = ChildProcess(command, bytes).wait(timeout_, &stop).failure)
      throw Error("it {}", *failure);
  }

 private:
  Command command_;
  Duration timeout_;
  bool gzips_;
  RecordText text_;
};

}  // namespace

OutputParts make_exec_output(const Section& keys, const OutputContext& /*context*/,
                             Mistakes& mistakes) {
  Settings settings;
  read_output_keys(keys, exec_keys, settings, mistakes);
  return make_buffered_output(settings, std::make_unique<ExecDestination>(settings));
}

}  // namespace setsuna
