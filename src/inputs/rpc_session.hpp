#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "intake.hpp"
#include "setsuna/formats/msgpack.hpp"
#include "setsuna/record/batch_builder.hpp"

namespace setsuna {

/// One client's MessagePack-RPC calls of `next` and `next_batch`.
class RpcSession {
 public:
  RpcSession(Intake& intake, std::string peer) : intake_(intake), peer_(std::move(peer)) {}

  /// Handles the calls that these bytes finish, and appends their replies once the sink has their
  /// records. Returns false if the connection cannot go on.
  bool receive(std::string_view bytes, Instant now, std::string& replies);
  /// The bytes of a call that is not whole yet.
  [[nodiscard]] size_t held() const { return partial_.size(); }

 private:
  /// The results that Java Setsuna gives.
  enum class Outcome : int8_t { accepted = 0, fault = -1, wrong_columns = -9 };

  void handle(const char* message);
  void refuse_start_of(std::string_view message, const Error& error);
  Outcome call(msgpack::Reader& reader);
  Outcome store(msgpack::Reader reader, uint64_t records);
  void hand_over();
  void reply(std::string_view id, Outcome outcome);
  void reply(std::string_view id, const Error& error);

  Intake& intake_;
  std::string peer_;
  msgpack::Framer framer_;
  /// The start of a message that is not yet whole.
  std::string partial_;

  Instant now_;
  std::shared_ptr<const Columns> columns_;
  BatchBuilder builder_;
  std::string scratch_;
  bool sink_failed_ = false;

  std::string* replies_ = nullptr;
  /// Where in the replies the results stand that hold only if the sink takes the batch.
  std::vector<size_t> promises_;
};

}  // namespace setsuna
