#include "setsuna/formats/alisa.hpp"

#include <absl/strings/str_replace.h>

#include "json_object.hpp"
#include "json_parser.hpp"
#include "setsuna/base/byte_order_mark.hpp"
#include "setsuna/base/letters.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

namespace json = simdjson::ondemand;

constexpr std::array<std::string_view, 4> shared_keys{"idc", "env", "host", "appId"};

Field read_shared(std::string_view key, json::value value) {
  if (value.type() == json::json_type::string) return {value.get_string()};
  if (const auto field = read_json_token(trim(value.raw_json_token()))) return *field;
  throw Error("its {} is not a text", key);
}

}  // namespace

AlisaBatch::AlisaBatch(std::string& body) {
  // A logger that cuts its texts short may cut a letter in two.
  if (!simdjson::validate_utf8(body)) body = mended(body);
  body.reserve(body.size() + simdjson::SIMDJSON_PADDING);
  const size_t start = byte_order_mark_in(body);
  bool has_logs = false;
  try {
    json::document document =
        json_parser_for(body.size())
            .iterate(&body[start], body.size() - start, body.capacity() - start);
    if (document.type() != json::json_type::object) throw Error("it is not a JSON object");
    for (json::field member : document.get_object()) {
      const std::string_view key = member.unescaped_key();
      if (key == "logs") {
        has_logs = member.value().type() == json::json_type::array;
        if (!has_logs) break;
        for (json::value entry : member.value().get_array())
          entries_.push_back(trim(simdjson::to_json_string(entry).value()));
      } else if (key == "token") {
        if (const Field field = read_shared(key, member.value()); !field.is_null())
          token_ = field.text;
      } else if (const auto* name = std::ranges::find(shared_keys, key);
                 name != shared_keys.end()) {
        // The last one counts, so that the app whose token is checked is that of the records.
        std::erase_if(shared_, [&](const Shared& earlier) { return earlier.name == key; });
        if (const Field field = read_shared(key, member.value()); !field.is_null())
          shared_.push_back({*name, std::string(field.text), field.type});
      }
    }
    if (!has_logs) throw Error("it has no array named logs");
    if (document.current_location().error() != simdjson::OUT_OF_BOUNDS)
      throw Error("something follows the batch");
  } catch (const simdjson::simdjson_error& error) {
    throw Error("it is not JSON: {}", error.what());
  }
  size_t added = sizeof(Instant);
  for (const Shared& each : shared_) added += each.text.size();
  at_place("with what it says of each entry", [&] { check_message_size(added * entries_.size()); });
}

std::string_view AlisaBatch::app() const {
  const auto found = std::ranges::find(shared_, "appId", &Shared::name);
  return found != shared_.end() ? found->text : std::string_view();
}

void AlisaBatch::read(Instant now, Collector& records, Reject reject) const {
  records.set_time(now);
  for (const std::string_view entry : entries_) {
    try {
      read_json_object(entry, simdjson::SIMDJSON_PADDING, records);
      complete(now, records);
    } catch (const Error& error) {
      records.drop_record();
      reject(token_.empty() ? std::string(entry)
                            : absl::StrReplaceAll(std::string(entry), {{token_, "…"}}),
             error.what());
    }
  }
}

void AlisaBatch::complete(Instant now, Collector& records) const {
  if (const auto own = records.take_member("token"); own && own->text != token_)
    records.add("token", *own);
  Field time = records.take_member("logTime").value_or(null_field);
  if (time.is_null() || time.text.empty() || time.text == "0")
    time = {records.scratch() = std::to_string(now.time_since_epoch().count()), FieldType::number};
  records.add("logTime", time);

  for (const auto& [name, text, type] : shared_) {
    const std::optional<Field> own = records.take_member(name);
    records.add(name, {text, type});
    if (own && !own->is_null() && own->text != text)
      records.add(records.scratch() = fmt::format("{}_2", name), *own);
  }
  const double seconds = is_json_number(time.text) ? first_number(time.text).real() / 1000 : -1;
  records.end_object(event_time(seconds).value_or(now));
}

}  // namespace setsuna
