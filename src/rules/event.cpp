#include "setsuna/rules/event.hpp"

#include <array>

#include "setsuna/record/json.hpp"

namespace setsuna {

std::string_view name_of(Event::State state) {
  constexpr std::array names{"match", "firing", "resolved"};
  return names[static_cast<size_t>(state)];
}

void append_json(std::string& out, const Event& event) {
  // They spare each event the spelling of its date and of its record's names.
  thread_local TimestampWriter times;
  thread_local JsonRecordWriter records;
  out += R"({"rule":)";
  append_json(out, event.rule);
  out.append(R"(,"state":")").append(name_of(event.state));
  out.append(R"(","time":")").append(times.write(event.time));
  out += R"(","stream":)";
  append_json(out, event.stream);
  out += R"(,"key":)";
  append_json(out, event.key ? Value(*event.key) : Value());
  out.append(R"(,"suppressed":)").append(std::to_string(event.suppressed));
  out += R"(,"record":)";
  records.append(out, event.record.record());
  out.append(R"(,"rows":[)").append(event.rows).append("]}");
}

}  // namespace setsuna
