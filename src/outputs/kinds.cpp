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
                                  OutputKind{"null", make_null_output},
                                  OutputKind{"file", make_file_output},
                                  OutputKind{"forward", make_forward_output},
                                  OutputKind{"http", make_http_output},
                                  OutputKind{"exec", make_exec_output},
                                  OutputKind{"s3", make_s3_output},
                                  OutputKind{"mongo", make_mongo_output},
                                  OutputKind{"clickhouse", make_clickhouse_output},
                                  OutputKind{"sqlite", make_sqlite_output},
                                  OutputKind{"archive", make_archive_output}};

}  // namespace

#ifndef SETSUNA_MONGO
OutputParts make_mongo_output(const Section& /*keys*/, const OutputContext& /*context*/,
                              Mistakes& /*mistakes*/) {
  throw Error("this setsuna was built without libmongoc, so it has no output of the type mongo");
}
#endif

OutputParts make_output(std::string_view type, const Section& keys, const OutputContext& context,
                        Mistakes& mistakes) {
  return find_kind(output_kinds, type, "output of the type").make(keys, context, mistakes);
}

}  // namespace setsuna
