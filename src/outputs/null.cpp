#include "kinds.hpp"

namespace setsuna {
namespace {

class NullOutput final : public Output {
 public:
  void write(const Batch& /*batch*/) override {}
};

}  // namespace

std::unique_ptr<Output> make_null_output(const Section& keys, const OutputContext& /*context*/,
                                         Mistakes& mistakes) {
  refuse_keys(keys, mistakes);
  return std::make_unique<NullOutput>();
}

}  // namespace setsuna
