#include "setsuna/net/http.hpp"

#include <algorithm>

#include "server_input.hpp"
#include "setsuna/base/byte_order_mark.hpp"
#include "setsuna/base/letters.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/formats/form.hpp"
#include "setsuna/formats/objects.hpp"
#include "setsuna/record/batch_editor.hpp"

namespace setsuna {
namespace {

enum class BodyKind { form, multipart, json, msgpack, text };

/// `curl -d` calls everything a form, so for that type and for unknown ones the first byte decides.
BodyKind kind_of(std::string_view content_type, std::string_view body) {
  const std::string type = lower_ascii(content_type);
  if (trim(body).empty()) return BodyKind::form;
  if (type.starts_with("multipart/")) return BodyKind::multipart;
  if (type.find("json") != std::string::npos) return BodyKind::json;
  if (type.find("msgpack") != std::string::npos) return BodyKind::msgpack;
  if (trim(body)[0] == '{' || trim(body)[0] == '[' || body.starts_with(byte_order_mark))
    return BodyKind::json;
  const auto first = static_cast<uint8_t>(body[0]);
  const bool map_or_array = (first >= 0x80 && first <= 0x9F) || (first >= 0xDC && first <= 0xDF);
  if (map_or_array) return BodyKind::msgpack;
  if (body.find('=') == std::string_view::npos)
    throw Error("the body is not a form, JSON or MessagePack");
  return BodyKind::form;
}

/// The keys as columns.
Columns names_of(const Form& form) {
  Columns names;
  for (const auto& [key, value] : form) {
    if (key.empty()) throw Error("a value has no key");
    names.push_back(upper_case(key));
    if (std::ranges::count(names, names.back()) > 1)
      throw Error("the key {} is given twice", excerpt(key));
  }
  return names;
}

/// Takes Fluentd's parameter of this name out of a form.
std::optional<std::string> take_parameter(Form& form, std::string_view name) {
  const auto found = std::ranges::find(form, name, &Form::value_type::first);
  if (found == form.end()) return std::nullopt;
  std::string value = std::move(found->second);
  form.erase(found);
  return value;
}

/// What a request says about all its records.
struct Envelope {
  std::string tag;
  std::optional<EventTime> time;
};

class HttpInput final : public ServerInput, HttpService {
 public:
  HttpInput(const InputSettings& settings, const std::shared_ptr<Intake>& intake)
      : ServerInput(settings, intake,
                    {.name = "HTTP",
                     .port = settings.is_routed ? 9880 : 8080,
                     .guard = settings.is_routed ? "token" : "--token"}),
        context_(settings.http_context.empty() ? "" : "/" + settings.http_context) {
    if (!settings.records.name && !settings.records.regex) return;
    text_format_ = settings.records;
    // A body is accepted whole or not at all.
    text_format_->skip_bad_records = false;
    outline_format(*text_format_);
  }

 private:
  [[nodiscard]] std::string location() const override {
    return fmt::format("{}://{}{}", settings().certificate ? "https" : "http", address(),
                       context_.empty() ? "/" : context_);
  }

  void serve(Socket& socket) override { serve_http(socket, *this, settings().token); }

  void admit(const HttpRequest& request) const override {
    const std::string path = percent_decode(request.path, '+');
    if (!path.starts_with(context_) ||
        (path.size() > context_.size() && path[context_.size()] != '/')) {
      throw HttpRefusal(404, Error("records go to {}", context_));
    }
    const bool checks_health = request.method == "HEAD" && request.query.empty();
    if (request.method != "GET" && request.method != "POST" && request.method != "PUT" &&
        !checks_health) {
      throw HttpRefusal(405, Error("send records by GET, POST or PUT"));
    }
  }

  HttpReply handle(const HttpRequest& request, std::string& body) override {
    take(request, body);
    return {};
  }

  void take(const HttpRequest& request, std::string& body) {
    const bool is_text = text_format_ && !body.empty();
    BodyKind kind = is_text ? BodyKind::text : kind_of(request.content_type, body);
    Form form;
    if (!is_text || settings().is_routed) read_form(request.query, form);
    if (kind == BodyKind::form) read_form(trim(body), form);
    if (kind == BodyKind::multipart) read_multipart(request.content_type, body, form);
    const Envelope envelope = settings().is_routed ? unwrap(request, form, kind, body) : Envelope();

    if (kind == BodyKind::text) return store(read_text(body), envelope);
    if (kind == BodyKind::form || kind == BodyKind::multipart)
      return store(read_fields(form), envelope);
    if (!form.empty())
      throw Error("the parameter {} cannot go with a body of objects; put it in each object",
                  excerpt(form[0].first));
    store(read_objects(kind, body), envelope);
  }

  /// Reads what Fluentd's clients send: the tag in the path, and objects and a time in a form.
  Envelope unwrap(const HttpRequest& request, Form& form, BodyKind& kind, std::string& body) const {
    Envelope envelope{
        join(split(percent_decode(request.path, '+').substr(context_.size()), "/"), ".")};
    check_tag(envelope.tag);
    for (const std::string_view name : {"msgpack", "json", "ndjson"}) {
      if (kind != BodyKind::form && kind != BodyKind::multipart) break;
      auto objects = take_parameter(form, name);
      if (!objects) continue;
      kind = name == "msgpack" ? BodyKind::msgpack : BodyKind::json;
      body = std::move(*objects);
    }
    if (kind == BodyKind::form || kind == BodyKind::multipart) return envelope;
    if (const auto time = take_parameter(form, "time")) {
      envelope.time = is_json_number(*time) ? event_time(first_number(*time).real()) : std::nullopt;
      if (!envelope.time) throw Error("time is not epoch seconds");
      if (envelope.time == EventTime()) envelope.time.reset();
    }
    return envelope;
  }

  void refused(const HttpRefusal& refusal, const std::string& peer) override {
    // Health checks and browsers ask for other paths, and send no record there.
    if (refusal.status != 404) intake().refuse(1, peer, refusal.what());
  }

  std::vector<Batch> read_fields(const Form& form) {
    if (form.empty()) return {};
    const Columns names = names_of(form);
    if (intake().skip(1) > 0) return {};
    Collector records(max_columns);
    records.set_time(wall_time());
    if (settings().is_routed && settings().records.columns.names.empty()) {
      for (const auto& [key, value] : form) records.add(key, {value});
      records.end_object();
      return records.take();
    }
    const auto columns = intake().fixed_columns([&] { return std::make_shared<Columns>(names); });
    if (!std::ranges::is_permutation(names, *columns)) {
      throw Error("its keys are {}, but the stream's columns are {}", excerpt(join(names, " ")),
                  excerpt(join(*columns, " ")));
    }
    BatchBuilder& builder = records.start_row(columns);
    for (const std::string& column : *columns) builder.add(form[place_of(names, column)].second);
    records.end_row();
    return records.take();
  }

  std::vector<Batch> read_objects(BodyKind kind, std::string& body) {
    const auto read = [&](size_t skip, Collector& records) {
      records.set_time(wall_time());
      return kind == BodyKind::json ? read_json_objects(body, skip, records)
                                    : read_msgpack_objects(body, skip, records);
    };
    // Only a body that is good counts towards the offset.
    Collector records(max_columns);
    if (const size_t skipped = intake().skip(read(0, records))) {
      records.take();
      read(skipped, records);
    }
    return records.take();
  }

  /// Each body is a whole text in the format, with its own header and its own offset.
  [[nodiscard]] std::vector<Batch> read_text(std::string_view body) const {
    BatchList list;
    InputCounters unused;
    const auto format = make_format(*text_format_, unused);
    format->read(body, wall_time(), list);
    format->end(Format::Ending::complete, wall_time(), list);
    return std::move(list.batches);
  }

  void store(std::vector<Batch> batches, const Envelope& envelope) {
    for (Batch& batch : batches) {
      batch.tag = envelope.tag;
      if (envelope.time) batch.event_times.assign(batch.view().size(), *envelope.time);
    }
    if (!batches.empty() && !intake().deliver({.batches = std::move(batches), .is_awaited = true}))
      throw HttpRefusal(500, Error("the server has failed, and is stopping"));
  }

  std::string context_;
  std::optional<FormatSettings> text_format_;
};

}  // namespace

std::unique_ptr<Input> make_http_input(const InputSettings& settings,
                                       const std::shared_ptr<Intake>& intake) {
  return std::make_unique<HttpInput>(settings, intake);
}

}  // namespace setsuna
