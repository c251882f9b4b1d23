#include "rpc_session.hpp"

#include "setsuna/base/spare_room.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/formats/msgpack_writer.hpp"

namespace setsuna {
namespace {

using msgpack::Item;
using msgpack::Reader;
using msgpack::Type;

// A request is [0, id, method, arguments], a notification [2, method, arguments], and a reply
// [1, id, error, result].
constexpr std::string_view reply_start = "\x94\x01";
constexpr char nil = '\xC0';

/// An array of three or four, in any width.
bool could_start_call(char first) {
  return first == '\x93' || first == '\x94' || first == '\xDC' || first == '\xDD';
}

bool is_number(const Item& item, uint64_t number) {
  return (item.type == Type::natural || item.type == Type::integer) && item.number == number;
}

/// Passes a record, and returns its number of fields.
uint64_t check_record(Reader& reader) {
  const Item record = reader.next();
  if (record.type != Type::array) throw Error("a record must be an array of fields");
  check_column_count(record.number);
  for (uint64_t i = 0; i < record.number; ++i) {
    if (!reader.next().is_scalar())
      throw Error("field {} is not a text, a number, a boolean or nil", i + 1);
  }
  return record.number;
}

/// Refuses a call that has only begun if its first record declares too many fields.
void check_declared_fields(std::string_view start) {
  // Zeros stand for what has not come. They read as small numbers, so the reader stays inside.
  std::array<char, 128> head{};
  start.copy(head.data(), head.size() / 2);
  Reader reader(head.data());
  const bool is_request = reader.next().number == 4;
  for (int numbers = is_request ? 2 : 1; numbers > 0; --numbers) {
    if (reader.next().type >= Type::text) return;
  }
  const Item method = reader.next();
  if (method.type != Type::text || method.number > sizeof "next_batch") return;
  for (int arrays = method.number == std::size("next") - 1 ? 2 : 3; arrays > 0; --arrays) {
    const Item array = reader.next();
    if (array.type != Type::array) return;
    if (arrays == 1) check_column_count(array.number);
  }
}

}  // namespace

bool RpcSession::receive(std::string_view bytes, Instant now, std::string& replies) {
  now_ = now;
  replies_ = &replies;
  if (!partial_.empty()) bytes = partial_.append(bytes);
  std::string_view rest = bytes;
  bool sound = true;
  try {
    while (!rest.empty()) {
      if (!could_start_call(rest[0])) throw Error("it is not MessagePack-RPC");
      const auto size = framer_.measure(rest);
      if (!size) {
        check_declared_fields(rest);
        break;
      }
      handle(rest.data());
      rest.remove_prefix(*size);
    }
  } catch (const Error& error) {
    refuse_start_of(rest, error);
    sound = false;
  }
  hand_over();
  if (partial_.empty() || rest.size() < bytes.size()) partial_ = std::string(rest);
  give_back_spare_room(partial_);
  give_back_spare_room(scratch_.erase());
  return sound;
}

/// Tells the client why, if enough of the request has come to say which it is.
void RpcSession::refuse_start_of(std::string_view message, const Error& error) {
  intake_.refuse(1, peer_, error.what());
  if (!message.starts_with(std::string_view("\x94\x00", 2))) return;
  try {
    if (const auto size = msgpack::Framer().measure(message.substr(2)))
      reply(message.substr(2, *size), error);
  } catch (const Error&) {
    // The id itself is what is wrong.
  }
}

void RpcSession::handle(const char* message) {
  Reader reader(message);
  const uint64_t length = reader.next().number;
  const bool is_request = length == 4;
  if ((!is_request && length != 3) || !is_number(reader.next(), is_request ? 0 : 2))
    throw Error("it is not a call of MessagePack-RPC");
  const std::string_view id = is_request ? reader.skip() : "";
  try {
    const Outcome outcome = call(reader);
    if (is_request) reply(id, outcome);
  } catch (const Error& error) {
    intake_.refuse(1, peer_, error.what());
    if (is_request) reply(id, error);
  }
}

RpcSession::Outcome RpcSession::call(Reader& reader) {
  const Item name = reader.next();
  const std::string_view method = name.type == Type::text ? name.field(scratch_).text : "";
  if (method != "next" && method != "next_batch") {
    throw Error("there is no method \"{}\"; the methods are next and next_batch", excerpt(method));
  }
  const Item arguments = reader.next();
  if (arguments.type != Type::array || arguments.number != 1)
    throw Error("{} takes one argument, an array", method);
  if (method == "next") return store(reader, 1);
  const Item records = reader.next();
  if (records.type != Type::array) throw Error("next_batch takes an array of records");
  return store(reader, records.number);
}

/// Reads the records twice: none is stored before all have been found good.
RpcSession::Outcome RpcSession::store(Reader reader, uint64_t records) {
  if (intake_.is_skipping()) {
    Reader trial = reader;
    for (uint64_t i = 0; i < records; ++i) check_record(trial);
    for (size_t skipped = intake_.skip(records); skipped > 0; --skipped, --records) reader.skip();
  }
  if (records == 0) return Outcome::accepted;

  Reader trial = reader;
  const uint64_t fields = check_record(trial);
  bool even = fields > 0;
  for (uint64_t i = 1; i < records; ++i) even = check_record(trial) == fields && even;
  if (even && !columns_) columns_ = intake_.fixed_columns([&] { return numbered_columns(fields); });
  if (!even || fields != columns_->size()) {
    intake_.refuse(
        static_cast<int64_t>(records), peer_,
        even ? fmt::format("it has {}, but the stream has {}",
                           count_of(static_cast<int64_t>(fields), "field"), columns_->size())
             : "its records are empty, or differ in their number of fields");
    return Outcome::wrong_columns;
  }

  for (; records > 0; --records) {
    if (builder_.is_full()) hand_over();
    for (uint64_t left = reader.next().number; left > 0; --left) {
      // The method takes texts, so anything else but nil is its text.
      const Field field = reader.next().field(scratch_);
      builder_.add(field.type == FieldType::null ? field : Field{field.text});
    }
    builder_.end_record(now_);
  }
  return sink_failed_ ? Outcome::fault : Outcome::accepted;
}

void RpcSession::hand_over() {
  if (!builder_.empty() && !intake_.accept(builder_.finish(columns_))) {
    sink_failed_ = true;
    for (const size_t place : promises_) (*replies_)[place] = static_cast<char>(Outcome::fault);
  }
  promises_.clear();
}

void RpcSession::reply(std::string_view id, Outcome outcome) {
  replies_->append(reply_start).append(id).push_back(nil);
  if (outcome == Outcome::accepted) promises_.push_back(replies_->size());
  replies_->push_back(static_cast<char>(outcome));
}

void RpcSession::reply(std::string_view id, const Error& error) {
  msgpack::append_text(replies_->append(reply_start).append(id),
                       std::string_view(error.what()).substr(0, UINT16_MAX));
  replies_->push_back(nil);
}

}  // namespace setsuna
