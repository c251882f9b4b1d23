#include "kinds.hpp"

#include <array>

#include "setsuna/base/kinds.hpp"

namespace setsuna {
namespace {

struct FilterKind {
  std::string_view name;
  MakeFilter* make;
};

// `copy` is the router's own, and is here to be suggested.
constexpr std::array filter_kinds{FilterKind{"include_tag", make_include_tag_filter},
                                  FilterKind{"include_time", make_include_time_filter},
                                  FilterKind{"set", make_set_filter},
                                  FilterKind{"remove", make_remove_filter},
                                  FilterKind{"rename", make_rename_filter},
                                  FilterKind{"retag", make_retag_filter},
                                  FilterKind{"parse", make_parse_filter},
                                  FilterKind{"where", make_where_filter},
                                  FilterKind{"enrich", make_enrich_filter},
                                  FilterKind{"copy", nullptr}};

}  // namespace

std::unique_ptr<Filter> make_filter(std::string_view type, const Section& keys,
                                    Mistakes& mistakes) {
  return find_kind(filter_kinds, type, "filter of the type").make(keys, mistakes);
}

}  // namespace setsuna
