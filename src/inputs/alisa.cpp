#include "setsuna/formats/alisa.hpp"

#include "server_input.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/net/digest.hpp"
#include "setsuna/net/http.hpp"

namespace setsuna {
namespace {

constexpr std::string_view input_path = "/log/input";

/// Throws HttpRefusal unless the batch has its app's token, or no app needs one.
void check_token(const AlisaBatch& batch, const InputSettings& settings) {
  if (!settings.token && settings.app_tokens.empty()) return;
  // Its entries could then name any app.
  if (batch.app().empty() && !settings.app_tokens.empty())
    throw HttpRefusal(403, Error("apps have tokens, so a batch needs an appId"));
  const auto own = settings.app_tokens.find(std::string(batch.app()));
  const auto wanted = own != settings.app_tokens.end() ? own->second : settings.token;
  if (!wanted || !is_same_secret(batch.token(), *wanted))
    throw HttpRefusal(403,
                      Error("the token of app \"{}\" is missing or wrong", excerpt(batch.app())));
}

/// Throws Error if all of it is refused. Its text holds the token, and so is never passed on.
void read_batch(std::string& body, const InputSettings& settings, Intake& intake,
                Collector& records) {
  const AlisaBatch batch(body);
  check_token(batch, settings);
  batch.read(wall_time(), records, [&](std::string_view entry, std::string_view cause) {
    intake.reject("", fmt::format("an entry of app \"{}\"", excerpt(batch.app())), entry, cause);
  });
}

class BatchReader final : public DatagramReader {
 public:
  BatchReader(const InputSettings& settings, Intake& intake)
      : settings_(settings), intake_(intake) {}

  std::string_view take(std::string_view datagram) override {
    try {
      read_batch(body_.assign(datagram), settings_, intake_, records_);
    } catch (const Error& error) {
      intake_.refuse(1, "UDP", error.what());
    }
    return "";
  }

  void pause(int64_t lost) override {
    intake_.deliver({.batches = records_.take()});
    intake_.count_lost(lost, "UDP");
  }

 private:
  const InputSettings& settings_;
  Intake& intake_;
  std::string body_;
  Collector records_{max_columns};
};

class AlisaInput final : public ServerInput, HttpService {
 public:
  AlisaInput(const InputSettings& settings, const std::shared_ptr<Intake>& intake)
      : ServerInput(settings, intake,
                    {.name = "AlisaLog",
                     .port = 8501,
                     .udp = true,
                     .guard = "app_token",
                     .udp_port = settings.udp_port.value_or(8500)}) {}

 private:
  [[nodiscard]] std::string location() const override {
    return fmt::format("{}://{}{} and UDP {}", settings().certificate ? "https" : "http", address(),
                       input_path, udp_address());
  }

  std::unique_ptr<DatagramReader> make_datagram_reader() override {
    return std::make_unique<BatchReader>(settings(), intake());
  }

  void serve(Socket& socket) override { serve_http(socket, *this, std::nullopt); }

  void admit(const HttpRequest& request) const override {
    if (request.path != input_path) throw HttpRefusal(404, Error("logs go to {}", input_path));
    if (request.method != "POST") throw HttpRefusal(405, Error("send logs by POST"));
  }

  HttpReply handle(const HttpRequest& /*request*/, std::string& body) override {
    Collector records(max_columns);
    read_batch(body, settings(), intake(), records);
    if (!records.empty() && !intake().deliver({.batches = records.take(), .is_awaited = true}))
      throw HttpRefusal(500, Error("the server has failed, and is stopping"));
    return {"application/json", "0"};
  }

  void refused(const HttpRefusal& refusal, const std::string& peer) override {
    if (refusal.status != 404) intake().refuse(1, peer, refusal.what());
  }
};

}  // namespace

std::unique_ptr<Input> make_alisa_input(const InputSettings& settings,
                                        const std::shared_ptr<Intake>& intake) {
  return std::make_unique<AlisaInput>(settings, intake);
}

}  // namespace setsuna
