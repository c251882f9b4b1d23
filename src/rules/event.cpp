#include "setsuna/rules/event.hpp"

#include "setsuna/record/json.hpp"

namespace setsuna {

void append_json(std::string& out, const Event& event) {
  out += R"({"stream":)";
  append_json(out, event.stream);
  out += R"(,"time":)";
  append_json(out, TimestampWriter().write(event.time));
  out += R"(,"record":)";
  JsonRecordWriter().append(out, event.record.record());
  out += R"(,"rows":[)";
  out += event.rows;
  out += "]}";
}

}  // namespace setsuna
