#include "stream.hpp"

#include "setsuna/base/duration.hpp"
#include "setsuna/base/names.hpp"

namespace setsuna {

void Stream::set_use(Use use) {
  if (use.is_own != use_.is_own) leave();
  use_ = std::move(use);
  if (!use_.is_own) return;
  window_.set_length(use_.length);
  window_.schema().add(use_.declared_columns);
  for (const std::string& name : use_.declared_columns) window_.schema().keep(name);
}

void Stream::leave() {
  follower_.reset();
  private_writer_.reset();
  if (publisher_) {
    publisher_.reset();
    board_ = std::make_unique<share::OwnBoard>();
  }
  window_.clear();
  window_.set_gap(std::nullopt);
}

void Stream::join(Sharing& sharing, Instant now, const std::vector<std::string>& own_names) {
  database_ = sharing.database();
  if (database_ == nullptr || follower_ || publisher_) return;
  if (use_.is_own) {
    if (use_.is_named) adopt_columns_of_other_writers(now);
    return;
  }
  follower_.emplace(*database_, window_);
  follow(now);
  if (follower_->has_appeared()) return;
  std::vector<std::string> names = own_names;
  for (const auto& card : share::Card::open_all(*database_))
    names.push_back(card->profile().stream);
  report(
      fmt::format("stream {0} does not exist yet; {1}queries on it match nothing until a process "
                  "with -stream {0} appears",
                  window_.name(), did_you_mean(window_.name(), names)));
}

/// Their rows come later, as publishing drops them if those writers have all ended by then.
void Stream::adopt_columns_of_other_writers(Instant now) {
  const auto cards = share::Card::open_all(*database_);
  if (std::ranges::none_of(cards, [&](const auto& card) {
        return card->writes(window_.name()) && card->is_alive();
      }))
    return;
  Window theirs(window_.name(), window_.length());
  share::Follower(*database_, theirs, "").update(now);
  window_.schema().add(theirs.schema().names());
}

void Stream::start(Sharing& sharing, SegmentRoom& room, share::Profile profile) {
  if (!use_.is_own) return;
  profile.stream = window_.name();
  profile.named = use_.is_named;
  profile.window = window_.length();
  profile_ = profile;
  try {
    if (publisher_) {
      publisher_->set_window(profile.window);
    } else if (database_ != nullptr && use_.is_published && !private_writer_) {
      publisher_.emplace(*database_, room, *board_, std::move(profile), sharing.sweeper());
      if (!use_.declared_columns.empty())
        publisher_->declare(std::make_shared<Columns>(use_.declared_columns));
    }
  } catch (const Error& error) {
    sharing.do_without(error);
  }
  if (private_writer_) {
    private_writer_->set_window(window_.length());
  } else if (!publisher_) {
    private_writer_.emplace(window_.length(), std::bind_front(&SegmentRoom::make_private, &room));
  } else if (use_.is_read && use_.is_named && !follower_) {
    follower_.emplace(*database_, window_, publisher_->id());
  }
}

void Stream::follow(Instant now) {
  if (!follower_) return;
  try {
    database_->refresh();
    follower_->update(now);
  } catch (const Error& error) {
    window_.reveal_all(now);
    window_.set_gap(error.what());
  }
  const auto kept = follower_->shortest_window();
  if (kept && *kept < use_.look_back && !std::exchange(told_of_look_back_, true)) {
    report(fmt::format(
        "a query looks back {0} in stream {1}, but a process that writes it keeps only {2}\n  "
        "start that one with -atime {0}",
        format_duration(use_.look_back), window_.name(), format_duration(*kept)));
  }
}

void Stream::advance(Instant now) {
  // Other writers' rows cannot come in between those of one batch.
  if (!window_.next_time()) follow(std::max(now, window_.now()));
  window_.advance(now);
}

void Stream::append(const Batch& batch) {
  counters().stream.records.bump(batch.view().size());
  follow(std::max(window_.now(), batch.view().time(0)));
  window_.append(publisher_ ? publisher_->append(batch) : private_writer_->append(batch),
                 window_.now());
}

void Stream::follow_step(Duration step) {
  window_.follow_step(step);
  if (publisher_) publisher_->follow_step(step);
  if (private_writer_) private_writer_->follow_step(step);
}

void Stream::tidy(Instant now) {
  counters().stream.rows.set(window_.end() - window_.begin());
  counters().stream.bytes.set(static_cast<int64_t>(window_.bytes()));
  if (publisher_) publisher_->tidy(now);
  if (private_writer_) private_writer_->expire(now);
}

bool Stream::finish(Instant now) {
  follow(now);
  if (use_.is_own || !follower_ || follower_->has_appeared()) return true;
  report(fmt::format("stream {} never appeared", window_.name()));
  return false;
}

}  // namespace setsuna
