#include "kinds.hpp"
#include "setsuna/record/json.hpp"

namespace setsuna {
namespace {

class StdoutOutput final : public Output {
 public:
  explicit StdoutOutput(Printer& printer) : printer_(printer) {}

  void write(const Batch& batch) override {
    for (uint32_t index = 0; index < batch.view().size(); ++index)
      printer_.print([&](std::string& line) {
        writer_.append(line, {batch.columns, batch.view(), index});
      });
  }

 private:
  Printer& printer_;
  JsonRecordWriter writer_;
};

}  // namespace

OutputParts make_stdout_output(const Section& keys, const OutputContext& context,
                               Mistakes& mistakes) {
  refuse_keys(keys, mistakes);
  return {.output = std::make_unique<StdoutOutput>(context.printer)};
}

}  // namespace setsuna
