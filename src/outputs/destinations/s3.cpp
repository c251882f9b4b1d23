#include <absl/strings/str_replace.h>

#include <array>
#include <cstdlib>

#include "buffered.hpp"
#include "path_template.hpp"
#include "setsuna/base/gzip.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/net/digest.hpp"
#include "setsuna/net/http_client.hpp"

namespace setsuna {
namespace {

using Given = std::optional<std::string>;

struct Settings : BufferSettings, TextSettings {
  Given bucket;
  Given endpoint;
  std::string prefix;
  std::string time_slice = "%Y%m%d%H";
  HttpClient::Settings client;
};

using Key = Option<Settings>;
using Text = std::string_view;

// clang-format off
constexpr std::array s3_keys{
    Key{"s3_bucket", "NAME", "", [](Settings& s, Text name) { s.bucket = parse_text(name); }},
    Key{"s3_region", "NAME", "", [](Settings& s, Text name) { s.client.s3_region = parse_text(name); }},
    Key{"s3_endpoint", "URL", "", [](Settings& s, Text url) { s.endpoint = parse_text(url); }},
    Key{"aws_key_id", "NAME", "", [](Settings& s, Text name) { s.client.user = parse_text(name); }},
    Key{"aws_sec_key", "SECRET", "", [](Settings& s, Text secret) { s.client.password = parse_text(secret); }},
    Key{"path", "PREFIX", "", [](Settings& s, Text prefix) { s.prefix = prefix; }},
    Key{"time_slice_format", "FORMAT", "", [](Settings& s, Text format) { s.time_slice = parse_text(format); }},
    Key{"ca_path", "FILE", "", [](Settings& s, Text path) { s.client.authorities = path; }}};
// clang-format on

/// If it is not given: the first of these variables that is set.
Given or_environment(Given given, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name); !given && value != nullptr && *value != '\0')
      given = value;
  }
  return given;
}

/// Its URL is that of the bucket.
HttpClient make_client(const Settings& settings) {
  HttpClient::Settings client = settings.client;
  if (!client.user && !client.password) {
    client.user = or_environment({}, {"AWS_ACCESS_KEY_ID"});
    client.password = or_environment({}, {"AWS_SECRET_ACCESS_KEY"});
    if (const Given token = or_environment({}, {"AWS_SESSION_TOKEN"}))
      client.headers.push_back("x-amz-security-token: " + *token);
  }
  const std::string bucket = percent_encode(needed(settings.bucket, "s3_bucket"));
  if (!client.user || !client.password)
    throw Error(
        "it needs the keys aws_key_id and aws_sec_key, or the variables AWS_ACCESS_KEY_ID and "
        "AWS_SECRET_ACCESS_KEY");
  client.s3_region =
      or_environment(client.s3_region, {"AWS_REGION", "AWS_DEFAULT_REGION"}).value_or("us-east-1");
  const std::string endpoint =
      or_environment(settings.endpoint, {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"})
          .value_or(fmt::format("https://s3.{}.amazonaws.com", *client.s3_region));
  client.url = fmt::format("{}{}{}", endpoint, endpoint.ends_with('/') ? "" : "/", bucket);
  return at_place("s3_endpoint", [&] { return HttpClient(client); });
}

/// The rest of S3's answer may name the key.
std::string code_in(const std::string& answer) {
  constexpr std::string_view opening = "<Code>";
  const size_t start = answer.find(opening);
  if (start == std::string::npos) return "";
  const std::string_view rest = std::string_view(answer).substr(start + opening.size());
  return ", " + excerpt(rest.substr(0, rest.find('<')));
}

class S3Destination final : public Destination {
 public:
  explicit S3Destination(const Settings& settings)
      : client_(make_client(settings)),
        name_(fmt::format("s3 {}/{}/{}", client_.origin(), *settings.bucket, settings.prefix)),
        gzips_(settings.gzip.value_or(true)),
        extension_(std::array{"json", "csv", "log"}[static_cast<size_t>(settings.form)]),
        paths_(settings.prefix + settings.time_slice, settings.zone),
        text_(settings) {}

  [[nodiscard]] std::string name() const override { return name_; }

  void send(const Parcel& parcel, const StopFlag& stop) override {
    if (std::exchange(parcel_id_, parcel.id) != parcel.id) stored_.clear();
    for (const auto& [path, lines] : paths_.sort(parcel, text_)) {
      if (stored_.contains(path)) continue;
      put(fmt::format("{}_{}.{}{}", path, parcel.id, extension_, gzips_ ? ".gz" : ""),
          gzips_ ? gzip(text_.header() + lines) : text_.header() + lines, stop);
      stored_.insert(path);
    }
  }

 private:
  void put(const std::string& key, const std::string& bytes, const StopFlag& stop) {
    HttpClient::Request request{
        bytes,
        "PUT",
        "",
        {gzips_ ? "Content-Type: application/gzip" : "Content-Type: text/plain",
         "x-amz-content-sha256: " + sha256(bytes)},
        &stop};
    for (const std::string& part : split(key, "/")) request.tail += "/" + percent_encode(part);
    const HttpClient::Reply reply = client_.send(request);
    if (!reply.is_good())
      throw NotNow(Error("{}{}", reply.problem, code_in(reply.body)), reply.retry_after);
  }

  HttpClient client_;
  std::string name_;
  bool gzips_;
  std::string_view extension_;
  PathTemplate paths_;
  RecordText text_;
  /// The last parcel, and those of its objects that are there.
  std::string parcel_id_;
  std::set<std::string> stored_;
};

}  // namespace

OutputParts make_s3_output(const Section& keys, const OutputContext& /*context*/,
                           Mistakes& mistakes) {
  Settings settings;
  settings.flush_interval = std::chrono::minutes(1);
  settings.chunk_size = 32 << 20;
  read_output_keys(keys, s3_keys, settings, mistakes);
  return make_buffered_output(settings, std::make_unique<S3Destination>(settings));
}

}  // namespace setsuna
