#include "setsuna/record/batch.hpp"

#include "setsuna/record/timestamp.hpp"

namespace setsuna {

/// With no branch, so that it is vectorised.
template <typename Offset>
bool BatchView::has_rising_offsets(size_t fields) const {
  Offset falls = 0;
  for (size_t at = sizeof(Header); at < sizeof(Header) + fields * sizeof(Offset);
       at += sizeof(Offset))
    falls |= static_cast<Offset>(load<Offset>(at) > load<Offset>(at + sizeof(Offset)));
  return falls == 0;
}

bool BatchView::is_sound(size_t available) const {
  if (!fits(available)) return false;
  const Header head = header();
  const size_t fields = size_t{head.records} * head.columns;
  const size_t types = head.typed ? fields : 0;
  const uint32_t times = head.one_time ? 1 : head.records;
  if (types_start(head) + types + times * sizeof(Instant) != head.text_start ||
      offset(head, fields) != head.size - head.text_start)
    return false;
  for (uint32_t record = 0; record < times; ++record) {
    if (!has_timestamp(time(record))) return false;
  }
  uint8_t last_type = 0;
  for (const char type : std::string_view(bytes_ + types_start(head), types))
    last_type = std::max(last_type, static_cast<uint8_t>(type));
  return last_type <= static_cast<uint8_t>(FieldType::absent) &&
         (head.wide ? has_rising_offsets<uint32_t>(fields) : has_rising_offsets<uint16_t>(fields));
}

}  // namespace setsuna
