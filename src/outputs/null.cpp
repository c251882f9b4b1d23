#include "kinds.hpp"

namespace setsuna {
namespace {

class NullOutput final : public Output {
 public:
  void write(const Batch& /*batch*/) override {}
};

}  // namespace

OutputParts make_null_output(const Section& keys, const OutputContext& /*context*/,
                             Mistakes& mistakes) {
  refuse_keys(keys, mistakes);
  return {.output = std::make_unique<NullOutput>()};
}

}  // namespace setsuna
