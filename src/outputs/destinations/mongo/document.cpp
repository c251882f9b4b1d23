#include "document.hpp"

#include "destination.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/formats/msgpack.hpp"
#include "setsuna/formats/msgpack_writer.hpp"

namespace setsuna {
namespace {

using msgpack::Type;

int length_of(std::string_view text) { return static_cast<int>(text.size()); }

bool is_utf8(std::string_view text, bool may_hold_zero) {
  return LOADED(bson_utf8_validate)(text.data(), text.size(), may_hold_zero);
}

bool append_text(bson_t* out, std::string_view key, std::string_view text) {
  if (is_utf8(text, true))
    return LOADED(bson_append_utf8)(out, key.data(), length_of(key), text.data(), length_of(text));
  return LOADED(bson_append_binary)(out, key.data(), length_of(key), BSON_SUBTYPE_BINARY,
                                    reinterpret_cast<const uint8_t*>(text.data()),
                                    static_cast<uint32_t>(text.size()));
}

bool append_scalar(bson_t* out, std::string_view key, Field field) {
  const Value value = field.value();
  const int length = length_of(key);
  if (field.is_null()) return LOADED(bson_append_null)(out, key.data(), length);
  if (field.type == FieldType::boolean)
    return LOADED(bson_append_bool)(out, key.data(), length, field.text == "true");
  if (value.is_integer())
    return LOADED(bson_append_int64)(out, key.data(), length, value.integer());
  // A whole number past 64 bits would lose digits.
  if (value.is_number() && has_any(field.text, ".eE"))
    return LOADED(bson_append_double)(out, key.data(), length, value.real());
  return append_text(out, key, field.text);
}

bool append_packed(bson_t* out, std::string_view key, msgpack::Reader& reader) {
  const msgpack::Item item = reader.next();
  if (std::string scratch; item.is_scalar()) return append_scalar(out, key, item.field(scratch));
  const MongoDocument inner;
  for (uint64_t i = 0; i < item.number; ++i) {
    const std::string name =
        item.type == Type::map ? std::string(reader.next().text()) : std::to_string(i);
    if (!is_utf8(name, false) || !append_packed(inner.get(), name, reader)) return false;
  }
  return (item.type == Type::map ? LOADED(bson_append_document) : LOADED(bson_append_array))(
      out, key.data(), length_of(key), inner.get());
}

}  // namespace

MongoDocument& MongoDocument::add(std::string_view key, Field field) {
  std::string packed;
  if (field.type == FieldType::nested) msgpack::append_nested(packed, field.text);
  msgpack::Reader reader(packed.data());
  if (!is_utf8(key, false) ||
      !(packed.empty() ? append_scalar(get(), key, field) : append_packed(get(), key, reader)))
    throw Refusal("a key is not UTF-8, or has a zero byte");
  return *this;
}

MongoDocument& MongoDocument::add(std::string_view key, const MongoDocument& inner) {
  LOADED(bson_append_document)(get(), key.data(), length_of(key), inner.get());
  return *this;
}

}  // namespace setsuna
