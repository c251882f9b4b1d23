#include <absl/strings/str_replace.h>

#include "kinds.hpp"
#include "poster.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/json.hpp"

namespace setsuna {
namespace {

constexpr Duration request_timeout = std::chrono::seconds(10);

/// One line: `cpu firing for web1: {"idle":4} (3 suppressed)`.
std::string summarize(const Event& event) {
  std::string details(event.cause.empty() ? event.rows : event.cause);
  if (details.empty()) JsonRecordWriter().append(details, event.record.record());
  return fmt::format("{} {}{}: {}{}", excerpt(event.rule), name_of(event.state),
                     event.key ? " for " + excerpt(*event.key) : "", excerpt(details),
                     event.suppressed > 0 ? fmt::format(" ({} suppressed)", event.suppressed) : "");
}

/// So that a field cannot make a link in a chat, or call the whole channel. A space of no width
/// goes after an @.
std::string without_markup(const std::string& text) {
  return absl::StrReplaceAll(text, {{"&", "&amp;"},
                                    {"<", "&lt;"},
                                    {">", "&gt;"},
                                    {"](", "]\u200B("},
                                    {"@all", "@\u200Ball"},
                                    {"@channel", "@\u200Bchannel"},
                                    {"@everyone", "@\u200Beveryone"},
                                    {"@here", "@\u200Bhere"}});
}

class WebhookAction final : public EventSink {
 public:
  WebhookAction(const std::string& option, size_t number, HttpClient client,
                const ActionContext& context)
      : origin_(client.origin()),
        printer_(context.printer),
        journal_(context, fmt::format("webhook #{}", number)),
        poster_(option + " " + origin_, std::move(client), context.counters, journal_) {}

  [[nodiscard]] bool wants_rows() const override { return true; }

  void deliver(const Event& event) override {
    Poster::Letter letter{.summary = summarize(event)};
    append_json(letter.body, event);
    letter.body.pop_back();
    append_json_key(letter.body, "text");
    append_json(letter.body, without_markup(letter.summary));
    letter.body += '}';
    letter.entry = journal_.add([&] { return state::Note{letter.body, letter.summary}; });

    if (printer_.debugging())
      printer_.debug(event.time, "--webhook", origin_ + " " + letter.summary);
    // The poster may make us wait.
    printer_.flush();
    poster_.post(std::move(letter));
  }

  void resume() override {
    for (const auto& [entry, note] : journal_.entries())
      poster_.post({note.at(0), note.at(1), entry});
  }

  void suspend() override { poster_.suspend(); }
  bool finish() override { return poster_.finish(); }
  void abandon(Haste /*haste*/) override { poster_.abandon(); }

 private:
  std::string origin_;
  Printer& printer_;
  Journal journal_;
  Poster poster_;
};

}  // namespace

void add_webhook_actions(const ActionSettings& settings, const ActionContext& context,
                         Actions& actions) {
  const std::vector<std::string>& urls = settings.webhooks;
  for (size_t i = 0; i < urls.size(); ++i) {
    // Two channels of one chat differ only in the part of the URL that is not shown.
    const std::string option = urls.size() > 1 ? fmt::format("--webhook #{}", i + 1) : "--webhook";
    HttpClient client = at_place(option, [&] {
      return HttpClient({urls[i], {"Content-Type: application/json"}, request_timeout});
    });
    actions.push_back(std::make_unique<WebhookAction>(option, i + 1, std::move(client), context));
  }
}

}  // namespace setsuna
