// What an HTTP request may hold.

#include "fuzz.hpp"
#include "setsuna/formats/alisa.hpp"
#include "setsuna/formats/form.hpp"
#include "setsuna/formats/objects.hpp"

namespace setsuna {

void fuzz(std::string_view bytes) {
  const size_t kind = take_choice(bytes, 5);
  std::string body(bytes);
  Collector records(max_columns);
  Form form;
  switch (kind) {
    case 0: read_json_objects(body, 0, records); break;
    case 1: read_msgpack_objects(bytes, 0, records); break;
    case 2: AlisaBatch(body).read(start_time, records, [](auto... /*text and cause*/) {}); break;
    case 3: read_form(bytes, form); break;
    default: read_multipart("multipart/form-data; boundary=b", bytes, form);
  }
  CheckingSink().deliver({records.take()});
}

}  // namespace setsuna
