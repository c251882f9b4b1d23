#include <absl/strings/str_replace.h>

#include "kinds.hpp"
#include "poster.hpp"
#include "setsuna/base/hash.hpp"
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

/// What the journal knows a URL by, as that may hold a secret.
using UrlIds = std::vector<std::string>;

UrlIds without(UrlIds ids, const UrlIds& others) {
  std::erase_if(ids, [&](const std::string& id) { return std::ranges::count(others, id) > 0; });
  return ids;
}

/// The place among a rule's URLs of one that it had before, or else of the one that has replaced
/// that, if there is no doubt which.
std::optional<size_t> find_url(const UrlIds& now, const UrlIds& before, std::string id) {
  const UrlIds fresh = without(now, before);
  if (fresh.size() == 1 && without(before, now) == UrlIds{id}) id = fresh.front();
  const auto found = std::ranges::find(now, id);
  return found != now.end() ? std::optional<size_t>(found - now.begin()) : std::nullopt;
}

class WebhookAction final : public EventSink {
 public:
  WebhookAction(const std::vector<std::string>& urls, const ActionContext& context)
      : rule_(context.rule), printer_(context.printer), journal_(context, "webhooks") {
    for (const std::string& url : urls) {
      // Two channels of one chat differ only in the part of the URL that is not shown.
      const std::string option =
          urls.size() > 1 ? fmt::format("--webhook #{}", ids_.size() + 1) : "--webhook";
      HttpClient client = at_place(option, [&] {
        return HttpClient({url, {"Content-Type: application/json"}, request_timeout});
      });
      ids_.push_back(fmt::format("{:016x}", stable_hash(url)));
      origins_.push_back(client.origin());
      posters_.emplace_back(option + " " + origins_.back(), std::move(client), context.counters,
                            journal_);
    }
  }

  [[nodiscard]] bool wants_rows() const override { return true; }

  void deliver(const Event& event) override {
    Poster::Letter letter{.summary = summarize(event)};
    append_json(letter.body, event);
    letter.body.pop_back();
    append_json_key(letter.body, "text");
    append_json(letter.body, without_markup(letter.summary));
    letter.body += '}';

    for (size_t i = 0; i < posters_.size(); ++i) {
      letter.entry = journal_.add([&] {
        return state::Note{letter.body, letter.summary, ids_[i], join(ids_, " ")};
      });
      letter.outcome = event.outcome_of("webhook " + origins_[i]);
      if (printer_.debugging())
        printer_.debug(event.time, "--webhook", origins_[i] + " " + letter.summary);
      // The poster may make us wait.
      printer_.flush();
      posters_[i].post(letter);
    }
  }

  void resume(const Running& /*running*/) override {
    int64_t dropped = 0;
    for (const auto& [entry, note] : journal_.entries()) {
      if (const auto place = find_url(ids_, split(note.at(3), " "), note[2])) {
        posters_[*place].post({note[0], note[1], entry});
      } else {
        journal_.end(entry);
        ++dropped;
      }
    }
    if (dropped > 0)
      report(fmt::format("dropped {} for a webhook that rule {} no longer has",
                         count_of(dropped, "unfinished event"), rule_));
  }

  void retire(Running& /*running*/) override {
    if (journal_.has_heir()) std::ranges::for_each(posters_, &Poster::hand_over);
  }

  void suspend() override { std::ranges::for_each(posters_, &Poster::suspend); }

  bool finish() override {
    bool all_arrived = true;
    for (Poster& poster : posters_) all_arrived = poster.finish() && all_arrived;
    return all_arrived;
  }

  void abandon(Haste /*haste*/) override { std::ranges::for_each(posters_, &Poster::abandon); }

 private:
  std::string rule_;
  Printer& printer_;
  Journal journal_;
  // One of each for a URL.
  UrlIds ids_;
  std::vector<std::string> origins_;
  std::deque<Poster> posters_;
};

}  // namespace

void add_webhook_action(const ActionSettings& settings, const ActionContext& context,
                        Actions& actions) {
  if (!settings.webhooks.empty())
    actions.push_back(std::make_unique<WebhookAction>(settings.webhooks, context));
}

}  // namespace setsuna
