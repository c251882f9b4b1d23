#include "kinds.hpp"

#include <array>

#include "setsuna/base/kinds.hpp"

namespace setsuna {
namespace {

struct OutputKind {
  std::string_view name;
  MakeOutput* make;
};

constexpr std::array output_kinds{OutputKind{"stdout", make_stdout_output},
                                  OutputKind{"null", make_null_output}};

}  // namespace

std::unique_ptr<Output> make_output(std::string_view type, const Section& keys,
                                    const OutputContext& context, Mistakes& mistakes) {
  return find_kind(output_kinds, type, "output of the type").make(keys, context, mistakes);
}

}  // namespace setsuna
