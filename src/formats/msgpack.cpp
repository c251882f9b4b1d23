#include "setsuna/formats/msgpack.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <utility>

#include "setsuna/base/text.hpp"

namespace setsuna::msgpack {
namespace {

/// What a first byte says: the type, and the value or length, or how many bytes after it hold that.
struct Code {
  bool valid = true;
  Type type = Type::nil;
  uint8_t width = 0;
  int8_t immediate = 0;
  /// Of a value that has no members, if the byte tells it.
  uint8_t whole_size = 0;
};

constexpr std::array<Code, 256> codes = [] {
  std::array<Code, 256> table{};
  const auto immediates = [&](int first, int last, Type type, int start) {
    for (int byte = first; byte <= last; ++byte)
      table[byte] = {true, type, 0, static_cast<int8_t>(start + byte - first)};
  };
  const auto doubling = [&](int first, int last, Type type, int width) {
    for (int byte = first; byte <= last; ++byte)
      table[byte] = {true, type, static_cast<uint8_t>(width << (byte - first))};
  };
  immediates(0x00, 0x7F, Type::natural, 0);
  immediates(0x80, 0x8F, Type::map, 0);
  immediates(0x90, 0x9F, Type::array, 0);
  immediates(0xA0, 0xBF, Type::text, 0);
  table[0xC1].valid = false;
  immediates(0xC2, 0xC3, Type::boolean, 0);
  doubling(0xC4, 0xC6, Type::text, 1);
  doubling(0xC7, 0xC9, Type::extension, 1);
  doubling(0xCA, 0xCA, Type::single, 4);
  doubling(0xCB, 0xCB, Type::real, 8);
  doubling(0xCC, 0xCF, Type::natural, 1);
  doubling(0xD0, 0xD3, Type::integer, 1);
  for (int byte = 0xD4; byte <= 0xD8; ++byte)
    immediates(byte, byte, Type::extension, 1 << (byte - 0xD4));
  doubling(0xD9, 0xDB, Type::text, 1);
  doubling(0xDC, 0xDD, Type::array, 2);
  doubling(0xDE, 0xDF, Type::map, 2);
  immediates(0xE0, 0xFF, Type::integer, -32);
  for (Code& code : table) {
    const bool has_bytes = code.type == Type::text || code.type == Type::extension;
    if (!code.valid || code.type >= Type::array || (has_bytes && code.width > 0)) continue;
    code.whole_size = static_cast<uint8_t>(1 + code.width + (has_bytes ? code.immediate : 0) +
                                           (code.type == Type::extension ? 1 : 0));
  }
  return table;
}();

const Code& code_at(const char* bytes) { return codes[static_cast<uint8_t>(*bytes)]; }

/// The first byte, and those that its code asks for, must be there.
Item read_head(const char* bytes) {
  const Code code = code_at(bytes);
  const bool negative = code.width > 0 && code.type == Type::integer && (bytes[1] & 0x80) != 0;
  auto number = static_cast<uint64_t>(negative ? -1 : int64_t{code.immediate});
  for (size_t i = 1; i <= code.width; ++i) number = (number << 8) | static_cast<uint8_t>(bytes[i]);
  return {code.type, number, bytes + 1 + code.width};
}

/// The bytes after the head that are not values themselves.
uint64_t payload(const Item& item) {
  if (item.type == Type::extension) return item.number + 1;
  return item.type == Type::text ? item.number : 0;
}

template <typename Whole>
Field whole_field(Whole whole, std::string& scratch) {
  const fmt::format_int digits(whole);
  scratch.clear();
  return {scratch.append(digits.data(), digits.size()), FieldType::number};
}

template <typename Real>
Field real_field(Real real, std::string& scratch) {
  // JSON has no way to write the others.
  if (!std::isfinite(real)) return null_field;
  scratch = fmt::format("{}", real);
  // It stays a real for whoever gets it next.
  if (!has_any(scratch, ".e")) scratch += ".0";
  return {scratch, FieldType::number};
}

}  // namespace

Field Item::field(std::string& scratch) const {
  switch (type) {
    case Type::text: return {{data, number}};
    case Type::boolean: return {number != 0 ? "true" : "false", FieldType::boolean};
    case Type::natural: return whole_field(number, scratch);
    case Type::integer: return whole_field(static_cast<int64_t>(number), scratch);
    case Type::single:
      return real_field(std::bit_cast<float>(static_cast<uint32_t>(number)), scratch);
    case Type::real: return real_field(std::bit_cast<double>(number), scratch);
    default: return null_field;
  }
}

std::optional<EventTime> Item::event_time() const {
  if (type != Type::extension || number != 8 || data[0] != 0) return std::nullopt;
  return load_event_time(data + 1);
}

Item Reader::read_any() {
  const Item item = read_head(next_);
  next_ = item.data + payload(item);
  return item;
}

std::string_view Reader::skip() {
  const char* const start = next_;
  for (uint64_t left = 1; left > 0; --left) left += next().members();
  return {start, next_};
}

std::optional<size_t> Framer::measure(std::string_view bytes) {
  // Copies, which can stay in registers.
  size_t size = size_;
  uint64_t lacking = lacking_;
  while (size < bytes.size()) {
    const Code code = code_at(&bytes[size]);
    if (code.whole_size > 0) {
      if (size + code.whole_size > bytes.size()) break;
      size += code.whole_size;
    } else {
      if (!code.valid) throw Error("byte {} is not MessagePack", size + 1);
      if (size + code.width >= bytes.size()) break;
      const Item item = read_head(&bytes[size]);
      const uint64_t end = size + 1 + code.width + payload(item);
      // Each member takes a byte at least.
      check_message_size(end + item.members());
      if (end > bytes.size()) break;
      size = end;
      if (item.type >= Type::array) check_nesting(depth_ + 1);
      if (item.members() > 0) {
        outer_lacking_[depth_++] = std::exchange(lacking, item.members());
        continue;
      }
    }
    while (--lacking == 0 && depth_ > 0) lacking = outer_lacking_[--depth_];
    if (lacking > 0) continue;
    check_message_size(size);
    size_ = 0;
    lacking_ = 1;
    return size;
  }
  check_message_size(size);
  size_ = size;
  lacking_ = lacking;
  return std::nullopt;
}

}  // namespace setsuna::msgpack
