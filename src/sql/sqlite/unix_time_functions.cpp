#include "functions.hpp"
#include "setsuna/record/timestamp.hpp"
#include "setsuna/record/zone.hpp"

namespace setsuna::sql {
namespace {

/// MySQL's letters, but that `%D` is the day as EasyTotal's manual has it.
std::string to_strftime(std::string_view format) {
  constexpr std::string_view ours = "YymdDHhIisSMbWajpTvx%";
  constexpr std::string_view theirs = "YymddHIIMSSBbAajpTVG%";
  std::string result;
  for (size_t i = 0; i < format.size(); ++i) {
    result += format[i];
    if (format[i] != '%') continue;
    const size_t place = ++i < format.size() ? ours.find(format[i]) : std::string_view::npos;
    if (place == std::string_view::npos)
      throw Error("from_unixtime() has no {}; its letters are {}", format.substr(i - 1, 2), ours);
    result += theirs[place];
  }
  return result;
}

absl::TimeZone zone_of(Connection& connection) {
  if (!connection.zone) connection.zone = absl::LocalTimeZone();
  return *connection.zone;
}

class UnixTimeWriter {
 public:
  explicit UnixTimeWriter(Connection& connection) : connection_(connection) {}

  Value operator()(Arguments arguments) {
    const std::optional<Instant> time = to_instant(to_number(arguments[0]));
    if (!time || !has_timestamp(*time) || (arguments.size() > 1 && arguments[1].is_null()))
      return {};
    if (std::string format = arguments.size() > 1 ? to_text(arguments[1]) : "%Y-%m-%d %T";
        format != format_) {
      strftime_ = to_strftime(format);
      format_ = std::move(format);
    }
    return Value(text_ = absl::FormatTime(strftime_, to_absl(*time), zone_of(connection_)));
  }

 private:
  Connection& connection_;
  std::string format_;
  std::string strftime_;
  std::string text_;
};

Value unix_timestamp(Value value, absl::TimeZone zone) {
  if (!value.is_text() || is_json_number(value.text())) return to_number(value);
  const std::optional<Timestamp> time = read_timestamp(value.text());
  if (!time) return {};
  if (time->offset) return epoch_seconds(time->local - *time->offset);
  const auto second = std::chrono::floor<std::chrono::seconds>(time->local);
  const absl::Time found = zone.At(absl::CivilSecond() + second.time_since_epoch().count()).pre;
  return epoch_seconds(to_instant(found) + (time->local - second));
}

}  // namespace

void check_unix_time_format(std::string_view format) { to_strftime(format); }

void add_unix_time_functions(Connection& connection) {
  for (const int count : {1, 2})
    add_function(connection, "from_unixtime", count, UnixTimeWriter(connection));
  add_function(connection, "unix_timestamp", 1, [&](Arguments arguments) {
    return unix_timestamp(arguments[0], zone_of(connection));
  });
}

}  // namespace setsuna::sql
