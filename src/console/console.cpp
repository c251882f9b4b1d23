#include "setsuna/console/console.hpp"

#include <unistd.h>

#include "assets.hpp"
#include "log_api.hpp"
#include "metrics.hpp"
#include "node_api.hpp"
#include "page_api.hpp"
#include "parameters.hpp"
#include "setsuna/base/duration.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/net/tcp_server.hpp"
#include "task_api.hpp"

namespace setsuna {
namespace {

/// A record's text could not run as a script even if it got into a page.
constexpr std::string_view headers =
    "\r\nContent-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    "\r\nReferrer-Policy: same-origin\r\nCache-Control: no-store";
constexpr std::string_view json_type = "application/json";
constexpr std::string_view worker_list = "worker/node/list";

/// The first part of a path, and the rest. All is served under `/admin/` too.
struct Route {
  explicit Route(std::string_view path) {
    std::vector<std::string> parts = split(path, "/");
    if (!parts.empty() && parts[0] == "admin") parts.erase(parts.begin());
    whole = join(parts, "/");
    area = whole.substr(0, whole.find('/'));
    action = whole.substr(std::min(whole.size(), area.size() + 1));
  }

  [[nodiscard]] const Asset* asset() const {
    return find_asset(whole.empty() ? "index.html" : whole);
  }
  /// It tells nothing about the process's work.
  [[nodiscard]] bool is_public() const {
    return asset() != nullptr || is_one_of(whole, {"healthz", "console/door"});
  }

  std::string whole;
  std::string area;
  std::string action;
};

class Console final : public Attendant, HttpService {
 public:
  explicit Console(AdminSettings settings) : settings_(std::move(settings)) {}

  Endpoint open() override {
    at_place(settings_.place, [&] { server_.emplace(settings_.endpoint, std::nullopt); });
    return read_endpoint(server_->address(), {});
  }

  void run(Control& control, const StopFlag& stop) override {
    control_ = &control;
    stop_ = &stop;
    pages_.emplace(control, stop);
    // On stderr even with an error log, as a free port is learned from it.
    write_all(STDERR_FILENO,
              fmt::format("setsuna: console listening on http://{}/ ({})\n", server_->address(),
                          settings_.token ? "requests need the token" : "this machine only"));
    server_->run([&](Socket& socket) { serve_http(socket, *this, settings_.token); }, stop);
    pages_.reset();
  }

 private:
  [[nodiscard]] bool is_public(const HttpRequest& request) const override {
    return Route(request.path).is_public();
  }

  void admit(const HttpRequest& request) const override {
    if (!settings_.token && !request.host.empty() &&
        !read_endpoint(request.host, Endpoint()).is_loopback())
      throw HttpRefusal(403, Error("without a token, the Host must be 127.0.0.1 or localhost"));
    const Route route(request.path);
    const bool is_api =
        is_one_of(route.area, {"api", "monitor", "console"}) || route.whole == worker_list;
    if (!is_api && !route.is_public() && route.whole != "metrics")
      throw HttpRefusal(404, Error("there is no such page; the console is at /"));
    if (request.method != "GET" &&
        request.method != (is_api && !route.is_public() ? "POST" : "HEAD"))
      throw HttpRefusal(405, Error("it does not take {} there", excerpt(request.method)));
  }

  HttpReply handle(const HttpRequest& request, std::string& body) override {
    HttpReply reply = answer(Route(request.path), request, body);
    reply.headers = headers;
    return reply;
  }

  HttpReply answer(const Route& route, const HttpRequest& request, std::string_view body) {
    if (const Asset* asset = route.asset()) return {asset->type(), std::string(asset->bytes)};
    if (route.whole == "healthz") return health();
    if (route.whole == "metrics") return {metrics_type, write_metrics(*control_->exhibit())};
    if (route.whole == "console/door")
      return {json_type, settings_.token ? "\"locked\"" : "\"open\""};

    const Form form = read_parameters(request, body);
    if (route.area == "console") return {json_type, pages_->answer(route.action, form)};
    if (route.area == "api")
      return {json_type, answer_task_api(route.action, form, sql::Spelling::easy_total, *control_)};
    const auto exhibit = control_->exhibit();
    if (route.whole == worker_list) return {json_type, text_of(list_workers(*exhibit))};
    if (route.action == worker_list)
      return {json_type, in_envelope(text_of(list_workers(*exhibit)))};
    return {json_type,
            LogRequest{exhibit->archives, form, wall_time(), *stop_}.answer(route.action)};
  }

  [[nodiscard]] HttpReply health() const {
    if (control_->is_stalled())
      throw HttpRefusal(503, Error("the engine has been held up for more than {}",
                                   format_duration(Control::patience)));
    return {"text/plain; charset=utf-8", "ok\n"};
  }

  void refused(const HttpRefusal& refusal, const std::string& peer) override {
    if (refusal.status != 404 && refusal.status != 503)
      refusals_.add(fmt::format("admin: refused a request from {}: {}", peer, refusal.what()));
  }

  AdminSettings settings_;
  std::optional<TcpServer> server_;
  Control* control_ = nullptr;
  const StopFlag* stop_ = nullptr;
  std::optional<PageApi> pages_;
  RepeatedFault refusals_{"refused requests"};
};

}  // namespace

std::unique_ptr<Attendant> make_console(const ProcessSettings& process) {
  return process.admin ? std::make_unique<Console>(*process.admin) : nullptr;
}

}  // namespace setsuna
