#include "setsuna/engine/streams.hpp"

#include "setsuna/base/duration.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

constexpr Duration usual_window = std::chrono::minutes(10);
constexpr Duration tidy_interval{500};

}  // namespace

Streams::Streams(const Pipeline& pipeline, const Columns& columns)
    : address_(pipeline.standalone ? std::nullopt : std::optional(pipeline.database)),
      publishes_(!pipeline.replays() && !pipeline.actions.dry_run),
      named_(publishes_ && pipeline.stream.has_value()) {
  windows_.emplace_back(pipeline.stream.value_or(pipeline.input.serves() ? "server" : "pipe"),
                        pipeline.window.value_or(usual_window));
  if (columns.empty()) return;
  declared_columns_ = std::make_shared<Columns>(columns);
  own().schema().add(columns);
}

int64_t Streams::version() const {
  int64_t sum = 0;
  for (const Window& window : windows_) sum += window.schema().version();
  return sum;
}

const Window* Streams::open(std::string_view name) {
  return address_ ? &windows_.emplace_back(std::string(name), usual_window) : nullptr;
}

void Streams::need(const Window& stream, Duration look_back) {
  const auto known = std::ranges::find(needs_, &stream, &Need::window);
  Need& need = known != needs_.end() ? *known : needs_.emplace_back(Need{&window_of(stream)});
  need.look_back = std::max(need.look_back, look_back);
}

void Streams::join(Instant now) {
  if (!address_ || (!publishes_ && !needs_others())) return;
  try {
    database_.emplace(*address_);
  } catch (const Error& error) {
    return do_without_sharing(error);
  }
  for (Need& need : needs_) {
    if (need.window != &own()) need.follower.emplace(*database_, *need.window);
  }
  follow(now);
  for (const Need& need : needs_) {
    if (need.follower && !need.follower->has_appeared()) report_absence(*need.window);
  }
  if (named_) adopt_columns_of_other_writers(now);
}

void Streams::do_without_sharing(const Error& cause) {
  if (needs_others())
    throw Error("{}\n  --standalone runs without the shared database", cause.what());
  report(fmt::format("{}\n  going on alone: other processes cannot query this one", cause.what()));
}

/// Their rows come later, as publishing drops them if those writers have all ended by then.
void Streams::adopt_columns_of_other_writers(Instant now) {
  const auto cards = share::Card::open_all(*database_);
  if (std::ranges::none_of(
          cards, [&](const auto& card) { return card->writes(own().name()) && card->is_alive(); }))
    return;
  Window theirs(own().name(), own().length());
  share::Follower(*database_, theirs, "").update(now);
  own().schema().add(theirs.schema().names());
}

void Streams::report_absence(const Window& stream) const {
  std::vector<std::string> names{own().name()};
  for (const auto& card : share::Card::open_all(*database_))
    names.push_back(card->profile().stream);
  report(
      fmt::format("stream {0} does not exist yet; {1}queries on it match nothing until a process "
                  "with -stream {0} appears",
                  stream.name(), did_you_mean(stream.name(), names)));
}

void Streams::publish(share::Profile profile) {
  profile.stream = own().name();
  profile.named = named_;
  profile.window = own().length();
  try {
    if (database_ && publishes_) publisher_.emplace(*database_, board_, std::move(profile));
  } catch (const Error& error) {
    do_without_sharing(error);
  }
  if (!publisher_) {
    private_writer_.emplace(own().length());
    return;
  }
  if (declared_columns_) publisher_->declare(declared_columns_);
  for (Need& need : needs_) {
    if (need.window == &own() && named_) need.follower.emplace(*database_, own(), publisher_->id());
  }
}

void Streams::follow(Instant now) {
  bool refreshed = false;
  for (Need& need : needs_) {
    if (!need.follower) continue;
    try {
      if (!refreshed) database_->refresh();
      refreshed = true;
      need.follower->update(now);
    } catch (const Error& error) {
      need.window->reveal_all(now);
      need.window->set_gap(error.what());
    }
    const auto kept = need.follower->shortest_window();
    if (kept && *kept < need.look_back && !std::exchange(need.told_of_look_back, true)) {
      report(fmt::format(
          "a query looks back {0} in stream {1}, but a process that writes it keeps only {2}\n  "
          "start that one with -atime {0}",
          format_duration(need.look_back), need.window->name(), format_duration(*kept)));
    }
  }
}

void Streams::append(const Batch& batch) {
  follow(std::max(own().now(), batch.view().time(0)));
  own().append(publisher_ ? publisher_->append(batch) : private_writer_->append(batch),
               own().now());
}

void Streams::advance(Instant now) {
  follow(now);
  own().advance(now);
}

void Streams::release(Instant now) {
  for (Window& window : windows_) window.release();
  if (now < next_tidy_) return;
  next_tidy_ = now + tidy_interval;
  publisher_ ? publisher_->tidy(now) : private_writer_->expire(now);
}

bool Streams::finish(Instant now) {
  follow(now);
  bool complete = true;
  for (const Need& need : needs_) {
    if (need.window == &own() || need.follower->has_appeared()) continue;
    report(fmt::format("stream {} never appeared", need.window->name()));
    complete = false;
  }
  return complete;
}

}  // namespace setsuna
