#include "setsuna/console/console.hpp"

#include <absl/strings/str_replace.h>
#include <unistd.h>

#include "setsuna/base/text.hpp"
#include "setsuna/net/http.hpp"
#include "setsuna/net/tcp_server.hpp"
#include "task_api.hpp"

namespace setsuna {
namespace {

constexpr std::string_view api_path = "/api/";

/// `curl -d` sends SQL as it was typed. A form that has been encoded has no space, so one that has
/// means its `+` and its `%`, but for those escapes that a person would have written.
std::string encoded(std::string_view form) {
  if (form.find(' ') == std::string_view::npos) return std::string(form);
  return absl::StrReplaceAll(std::string(form), {{"%25", "%25"},
                                                 {"%26", "%26"},
                                                 {"%2B", "%2B"},
                                                 {"%2b", "%2B"},
                                                 {"%", "%25"},
                                                 {"+", "%2B"},
                                                 {"&&", "%26%26"}});
}

class Console final : public Attendant, HttpService {
 public:
  explicit Console(AdminSettings settings) : settings_(std::move(settings)) {}

  void open() override {
    at_place(settings_.place, [&] { server_.emplace(settings_.endpoint, std::nullopt); });
  }

  void run(Control& control, const StopFlag& stop) override {
    control_ = &control;
    // On stderr even with an error log, as a free port is learned from it.
    write_all(STDERR_FILENO,
              fmt::format("setsuna: admin API listening on http://{}/ ({})\n", server_->address(),
                          settings_.token ? "requests need the token" : "this machine only"));
    server_->run([&](Socket& socket) { serve_http(socket, *this, settings_.token); }, stop);
  }

 private:
  void admit(const HttpRequest& request) const override {
    if (!settings_.token && !request.host.empty() &&
        !read_endpoint(request.host, Endpoint()).is_loopback())
      throw HttpRefusal(403, Error("without a token, the Host must be 127.0.0.1 or localhost"));
    if (!request.path.starts_with(api_path))
      throw HttpRefusal(404, Error("the API is under {}", api_path));
    if (request.method != "GET" && request.method != "POST")
      throw HttpRefusal(405, Error("the API takes GET and POST"));
  }

  HttpReply handle(const HttpRequest& request, std::string& body) override {
    Form form;
    read_form(request.query, form);
    lower_ascii(request.content_type).starts_with("multipart/")
        ? read_multipart(request.content_type, body, form)
        : read_form(encoded(trim(body)), form);
    return {"application/json",
            answer_task_api(join(split(request.path.substr(api_path.size()), "/"), "/"), form,
                            *control_)};
  }

  void refused(const HttpRefusal& refusal, const std::string& peer) override {
    if (refusal.status != 404)
      refusals_.add(fmt::format("admin: refused a request from {}: {}", peer, refusal.what()));
  }

  AdminSettings settings_;
  std::optional<TcpServer> server_;
  Control* control_ = nullptr;
  RepeatedFault refusals_{"refused requests"};
};

}  // namespace

std::unique_ptr<Attendant> make_console(const ProcessSettings& process) {
  return process.admin ? std::make_unique<Console>(*process.admin) : nullptr;
}

}  // namespace setsuna
