#include "calendar.hpp"
#include "parser.hpp"
#include "setsuna/base/byte_order_mark.hpp"
#include "setsuna/record/timestamp.hpp"
#include "text_cursor.hpp"

namespace setsuna {
namespace {

/// A part that was not given is empty.
struct Entry {
  std::optional<int64_t> priority;
  std::string_view time;
  std::string_view host;
  std::string_view ident;
  std::string_view pid;
  std::string_view message;
  std::string_view message_id;
  std::string_view data;
};

std::string_view unless_dash(std::string_view text) { return text == "-" ? "" : text; }

/// `[id key="a\]"][id]`, or a dash. Nothing if it is neither.
std::optional<std::string_view> take_structured_data(TextCursor& line) {
  if (line.rest() == "-" || line.rest().starts_with("- ")) return unless_dash(line.take(1));
  const std::string_view start = line.rest();
  while (line.skip("[")) {
    do {
      line.take_while([](char c) { return c != '"' && c != ']'; });
    } while (line.quoted());
    if (!line.skip("]")) return std::nullopt;
  }
  const std::string_view data = line.taken_since(start);
  return data.empty() ? std::nullopt : std::optional(data);
}

/// What follows the host in RFC 5424: `app pid msgid data message`.
bool read_structured(TextCursor line, Entry& entry) {
  const std::string_view ident = line.word();
  const std::string_view pid = line.word();
  const std::string_view message_id = line.word();
  const auto data = take_structured_data(line);
  if (!data) return false;
  line.skip(" ");
  line.skip(byte_order_mark);
  entry = {entry.priority,
           entry.time,
           entry.host,
           unless_dash(ident),
           unless_dash(pid),
           line.rest(),
           unless_dash(message_id),
           *data};
  return true;
}

/// `ident[pid]: message`, or only a message.
bool read_tagged(TextCursor line, Entry& entry) {
  entry.message = line.rest();
  const std::string_view ident =
      line.take_while([](char c) { return c != '[' && c != ':' && !is_blank(c); });
  const std::string_view pid = line.skip("[") ? line.until("]") : "";
  if (!line.skip(":") && !is_digits(pid)) return false;
  line.skip_blanks();
  entry.ident = ident;
  entry.pid = pid;
  entry.message = line.rest();
  return true;
}

/// `Oct 11 22:14:15`, or ISO 8601. Empty if it is neither.
std::string_view take_time(TextCursor& line) {
  const std::string_view start = line.rest();
  const std::string_view first = line.word();
  if (!month_number(first)) return parse_timestamp(first) ? first : "";
  const bool has_day = is_digits(line.word());
  const std::string_view clock = line.word();
  return has_day && clock.size() >= 8 && clock[2] == ':'
             ? std::string_view(start.data(), clock.end())
             : "";
}

std::optional<Entry> read_entry(TextCursor line) {
  constexpr int64_t highest_priority = 191;
  Entry entry;
  if (line.skip("<")) {
    const std::string_view digits = line.digits();
    if (digits.empty() || digits.size() > 3 || !line.skip(">")) return std::nullopt;
    entry.priority = first_number(digits).integer();
    if (entry.priority > highest_priority) return std::nullopt;
  }
  const TextCursor after_priority = line;
  TextCursor versioned = line;
  const bool has_version = !versioned.digits().empty() && versioned.skip(" ");
  if (has_version) line = versioned;
  if (!(has_version && line.skip("- ")) && (entry.time = take_time(line)).empty()) {
    // With no time, RFC 3164 takes all the rest for the content.
    read_tagged(after_priority, entry);
    return entry.priority ? std::optional(entry) : std::nullopt;
  }

  // A message that a program hands to the local daemon has no host.
  if (const std::string_view next = TextCursor(line).word();
      next.ends_with("]:") || (entry.priority && next.ends_with(':') && !next.ends_with("::"))) {
    read_tagged(line, entry);
    return entry;
  }
  entry.host = unless_dash(line.word());
  if (has_version) return read_structured(line, entry) ? std::optional(entry) : std::nullopt;
  if (entry.host.ends_with(':') && !entry.host.ends_with("::")) entry.host.remove_suffix(1);
  if (!read_tagged(line, entry) && is_digit(entry.time[0])) read_structured(line, entry);
  return entry;
}

/// RFC 3164, RFC 5424, and the lines of /var/log.
class SyslogParser final : public Parser {
 public:
  [[nodiscard]] Columns known_columns() const override { return *columns_; }

  void parse(const Line& line, Records& records) override {
    const std::string_view text = trim(line.text);
    if (text.empty()) return;
    const auto entry = read_entry(TextCursor(text));
    if (!entry)
      return records.reject(line, "it is not syslog: [<priority>] time host ident[pid]: message");

    BatchBuilder& builder = records.start_row(columns_);
    const auto add = [&](std::string_view part, Field otherwise) {
      builder.add(part.empty() ? otherwise : Field{part});
    };
    add(entry->time, null_field);
    add(entry->host, null_field);
    add(entry->ident, null_field);
    is_digits(entry->pid) ? builder.add(whole_number(entry->pid)) : add(entry->pid, null_field);
    builder.add(entry->message);
    for (const int64_t part : {entry->priority.value_or(0) / 8, entry->priority.value_or(0) % 8}) {
      entry->priority ? builder.add(Field{std::to_string(part), FieldType::number})
                      : builder.add(absent_field);
    }
    add(entry->message_id, absent_field);
    add(entry->data, absent_field);
    records.end_row(line);
  }

 private:
  std::shared_ptr<const Columns> columns_ = std::make_shared<Columns>(
      Columns{"time", "host", "ident", "pid", "message", "facility", "severity", "msgid", "data"});
};

}  // namespace

std::unique_ptr<Parser> make_syslog_parser(const FormatSettings& /*settings*/) {
  return std::make_unique<SyslogParser>();
}

}  // namespace setsuna
