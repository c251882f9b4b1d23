#include <nlohmann/json.hpp>

#include <array>

#include "buffered.hpp"
#include "setsuna/base/gzip.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/net/http_client.hpp"

namespace setsuna {
namespace {

struct Settings : BufferSettings {
  std::optional<std::string> endpoint;
  HttpClient::Settings client;
  bool is_array = false;
  std::optional<bool> gzip;
};

using Key = Option<Settings>;
using Text = std::string_view;

/// No message repeats them, as they may hold secrets.
void add_headers(Settings& settings, Text json) {
  const auto headers = nlohmann::json::parse(json, nullptr, false);
  if (!headers.is_object() || !std::ranges::all_of(headers, &nlohmann::json::is_string))
    throw Error(R"(expected JSON such as {{"Authorization":"Bearer ${{TOKEN}}"}})");
  for (const auto& [name, value] : headers.items()) {
    const std::string line = fmt::format("{}: {}", name, value.get<std::string>());
    if (std::ranges::any_of(line, [](unsigned char c) { return c < ' '; }))
      throw Error("a header is one line");
    settings.client.headers.push_back(line);
  }
}

// clang-format off
constexpr std::array http_keys{
    Key{"endpoint", "URL", "", [](Settings& s, Text url) { s.endpoint = parse_text(url); }},
    Key{"json_array", "", "", [](Settings& s, Text on) { s.is_array = parse_switch(on); }},
    Key{"headers", "JSON", "", add_headers, Key::Use::repeatable},
    Key{"username", "NAME", "", [](Settings& s, Text name) { s.client.user = name; }},
    Key{"password", "SECRET", "", [](Settings& s, Text secret) { s.client.password = secret; }},
    Key{"ca_path", "FILE", "", [](Settings& s, Text path) { s.client.authorities = path; }}};
// clang-format on

HttpClient make_client(const Settings& settings) {
  HttpClient::Settings client = settings.client;
  client.url = needed(settings.endpoint, "endpoint");
  const auto names_type = [](const std::string& line) {
    return lower_ascii(line).starts_with("content-type:");
  };
  if (std::ranges::none_of(client.headers, names_type))
    client.headers.emplace_back(settings.is_array ? "Content-Type: application/json"
                                                  : "Content-Type: application/x-ndjson");
  if (settings.gzip == true) client.headers.emplace_back("Content-Encoding: gzip");
  return at_place("endpoint", [&] { return HttpClient(client); });
}

class HttpDestination final : public Destination {
 public:
  explicit HttpDestination(const Settings& settings)
      : client_(make_client(settings)),
        is_array_(settings.is_array),
        gzips_(settings.gzip == true) {}

  [[nodiscard]] std::string name() const override { return "http " + client_.origin(); }

  void send(const Parcel& parcel, const StopFlag& stop) override {
    std::string body = is_array_ ? "[" : "";
    parcel.for_each([&](const Batch& /*batch*/, const Record& record) {
      json_.append(body, record);
      body += is_array_ ? ',' : '\n';
    });
    if (is_array_) body.back() = ']';
    if (gzips_) body = gzip(body);

    const auto reply =
        client_.send({.body = body, .headers = {"Idempotency-Key: " + parcel.id}, .stop = &stop});
    if (reply.is_good()) return;
    // Any other status, such as 401 or 404, is no fault of the records, and can be mended.
    if (reply.status == 400 || reply.status == 413 || reply.status == 422)
      throw Refusal("{}", reply.problem);
    throw NotNow(Error("{}", reply.problem), reply.retry_after);
  }

 private:
  HttpClient client_;
  bool is_array_;
  bool gzips_;
  JsonRecordWriter json_;
};

}  // namespace

OutputParts make_http_output(const Section& keys, const OutputContext& /*context*/,
                             Mistakes& mistakes) {
  Settings settings;
  // What nginx takes by default, with room for JSON being longer.
  settings.chunk_size = 512 << 10;
  read_output_keys(keys, http_keys, settings, mistakes);
  return make_buffered_output(settings, std::make_unique<HttpDestination>(settings));
}

}  // namespace setsuna
