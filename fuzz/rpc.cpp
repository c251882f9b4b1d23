// A MessagePack-RPC connection. Its records must not depend on how the bytes are cut.

#include "fuzz.hpp"
#include "rpc_session.hpp"

namespace setsuna {
namespace {

std::vector<std::string> receive(std::string_view bytes, size_t piece) {
  CheckingSink sink;
  InputCounters counters;
  Intake intake({}, sink, counters);
  RpcSession session(intake, "peer");
  std::string replies;
  size_t at = 0;
  while (at < bytes.size() && session.receive(bytes.substr(at, piece), start_time, replies))
    at += piece;
  return sink.records;
}

}  // namespace

void fuzz(std::string_view bytes) {
  const size_t piece = 1 + take_choice(bytes, 256);
  require(receive(bytes, piece) == receive(bytes, bytes.size()), "the records depend on the cuts");
}

}  // namespace setsuna
