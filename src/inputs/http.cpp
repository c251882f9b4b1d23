#include "setsuna/net/http.hpp"

#include <algorithm>

#include "kinds.hpp"
#include "setsuna/base/letters.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/formats/form.hpp"
#include "setsuna/formats/objects.hpp"

namespace setsuna {
namespace {

enum class BodyKind { form, multipart, json, msgpack };

/// `curl -d` calls everything a form, so for that type and for unknown ones the first byte decides.
BodyKind kind_of(std::string_view content_type, std::string_view body) {
  const std::string type = lower_ascii(content_type);
  if (trim(body).empty()) return BodyKind::form;
  if (type.starts_with("multipart/")) return BodyKind::multipart;
  if (type.find("json") != std::string::npos) return BodyKind::json;
  if (type.find("msgpack") != std::string::npos) return BodyKind::msgpack;
  if (trim(body)[0] == '{' || trim(body)[0] == '[' || body.starts_with("\xEF\xBB\xBF"))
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

class HttpInput final : public Input, HttpService {
 public:
  HttpInput(const InputSettings& settings, std::shared_ptr<Intake> intake)
      : server_(settings.http_endpoint),
        context_(settings.http_context.empty() ? "" : "/" + settings.http_context),
        token_(settings.token),
        intake_(std::move(intake)) {
    if (!settings.records.name && !settings.records.regex) return;
    text_format_ = settings.records;
    // A body is accepted whole or not at all.
    text_format_->skip_bad_records = false;
  }

  [[nodiscard]] std::string name() const override { return "http " + server_.address(); }

  [[nodiscard]] std::optional<std::string> greeting() const override {
    const char* reach = token_ ? "requests need the token"
                               : "anyone who can reach it can send records; --token guards it";
    return fmt::format(
        "HTTP listening on http://{}{} ({})", server_.address(), context_.empty() ? "/" : context_,
        server_.is_loopback() ? "this machine only; -httpbindaddr 0.0.0.0 opens it to others"
                              : reach);
  }

  void run(const StopFlag& stop) override {
    server_.run([&](Socket& socket) { serve_http(socket, *this, token_); }, stop);
  }

 private:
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

  void handle(const HttpRequest& request, std::string& body) override {
    if (text_format_ && !body.empty()) return store_text(body);
    const BodyKind kind = kind_of(request.content_type, body);
    if (kind == BodyKind::json || kind == BodyKind::msgpack) {
      if (!request.query.empty())
        throw Error("a query cannot go with a body of objects; put its keys in each object");
      return store_objects(kind, body);
    }
    Form form;
    read_form(request.query, form);
    kind == BodyKind::form ? read_form(trim(body), form)
                           : read_multipart(request.content_type, body, form);
    if (!form.empty()) store_form(form);
  }

  void refused(const HttpRefusal& refusal, const std::string& peer) override {
    // Health checks and browsers ask for other paths, and send no record there.
    if (refusal.status != 404) intake_->refuse(1, peer, refusal.what());
  }

  void store_form(const Form& form) {
    const Columns names = names_of(form);
    if (intake_->skip(1) > 0) return;
    const auto columns = intake_->fixed_columns([&] { return std::make_shared<Columns>(names); });
    if (!std::ranges::is_permutation(names, *columns)) {
      throw Error("its keys are {}, but the stream's columns are {}", excerpt(join(names, " ")),
                  excerpt(join(*columns, " ")));
    }
    BatchBuilder builder;
    for (const std::string& column : *columns) {
      builder.add(
          form[static_cast<size_t>(std::ranges::find(names, column) - names.begin())].second);
    }
    builder.end_record(wall_time());
    store(builder.finish(columns));
  }

  void store_objects(BodyKind kind, std::string& body) {
    const auto read = [&](size_t skip, Collector& records) {
      records.set_time(wall_time());
      return kind == BodyKind::json ? read_json_objects(body, skip, records)
                                    : read_msgpack_objects(body, skip, records);
    };
    // Only a body that is good counts towards the offset.
    Collector records(max_columns);
    if (const size_t skipped = intake_->skip(read(0, records))) {
      records.take();
      read(skipped, records);
    }
    for (Batch& batch : records.take()) store(std::move(batch));
  }

  /// Each body is a whole text in the format, with its own header and its own offset.
  void store_text(std::string_view body) {
    struct : BatchSink {
      bool accept(Batch batch) override {
        all.push_back(std::move(batch));
        return true;
      }
      std::vector<Batch> all;
    } batches;
    InputCounters unused;
    const auto format = make_format(*text_format_, unused);
    format->read(body, wall_time(), batches);
    format->end(Format::Ending::complete, wall_time(), batches);
    for (Batch& batch : batches.all) store(std::move(batch));
  }

  void store(Batch batch) {
    if (!intake_->sink().accept(std::move(batch)))
      throw HttpRefusal(500, Error("the server has failed, and is stopping"));
  }

  TcpServer server_;
  std::string context_;
  std::optional<std::string> token_;
  std::shared_ptr<Intake> intake_;
  std::optional<FormatSettings> text_format_;
};

}  // namespace

std::unique_ptr<Input> make_http_input(const InputSettings& settings,
                                       const std::shared_ptr<Intake>& intake) {
  if (!settings.http) return nullptr;
  return at_place("-httpserver", [&] { return std::make_unique<HttpInput>(settings, intake); });
}

}  // namespace setsuna
