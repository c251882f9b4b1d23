#include "replay.hpp"

#include "reorder.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/formats/time_reader.hpp"
#include "setsuna/record/nested.hpp"
#include "setsuna/record/timestamp.hpp"

namespace setsuna {
namespace {

using namespace std::chrono_literals;

constexpr Duration usual_reorder = 2min;
/// A record this far ahead of its neighbours has a wrong time.
constexpr Duration longest_leap = 1h;

class Replay final : public Format, BatchSink {
 public:
  Replay(std::unique_ptr<Format> inner, const ReplaySettings& settings, Keys keys,
         std::shared_ptr<BadRecords> bad)
      : inner_(std::move(inner)),
        column_(*settings.column),
        times_(settings, keys == Keys::by_table),
        bad_(std::move(bad)),
        reorder_(settings.reorder.value_or(usual_reorder)) {}

  void read(std::string_view bytes, Instant now, BatchSink& sink) override {
    delivering(now, sink, [&] { inner_->read(bytes, now, *this); });
  }

  [[nodiscard]] std::optional<Wait> patience() const override {
    std::optional<Wait> least = inner_->patience();
    const auto since = [&](Wait arrival) {
      least = std::min(least.value_or(Wait::max()), arrival + Reorder::longest_hold - waited_);
    };
    if (const auto arrival = reorder_.oldest_arrival()) since(*arrival);
    if (!doubted_.empty()) since(doubted_since_);
    return least;
  }

  void waited(Wait silence, Instant now, BatchSink& sink) override {
    waited_ += silence;
    delivering(now, sink, [&] {
      inner_->waited(silence, now, *this);
      if (waited_ >= doubted_since_ + Reorder::longest_hold) settle_alone();
    });
  }

  void end(Ending ending, Instant now, BatchSink& sink) override {
    delivering(now, sink, [&] {
      inner_->end(ending, now, *this);
      settle_alone();
    });
    reorder_.release(Wait::max(), sink);
    reorder_.summarize();
  }

 private:
  template <typename Work>
  void delivering(Instant now, BatchSink& sink, const Work& work) {
    now_ = now;
    try {
      work();
    } catch (const Error&) {
      for (TimedRecord& record : std::exchange(doubted_, {}))
        reorder_.add(std::move(record), doubted_since_);
      reorder_.release(Wait::max(), sink);
      throw;
    }
    reorder_.release(waited_ - Reorder::longest_hold, sink);
  }

  bool accept(Batch taken) override {
    const auto batch = std::make_shared<const Batch>(std::move(taken));
    const Columns& names = *batch->columns;
    const auto place = std::ranges::find_if(
        names, [&](const std::string& name) { return same_name(name, column_); });
    times_.enter(*batch);
    for (uint32_t index = 0; index < batch->view().size(); ++index) {
      const Record record{batch->columns, batch->view(), index};
      Field field = place != names.end() ? record.field(static_cast<size_t>(place - names.begin()))
                                         : absent_field;
      if (field.is_null()) field = find_nested(record, column_).unescaped(scratch_);
      if (field.is_null() && place != names.end()) {
        bad_->add(batch->lines[index], "", fmt::format("it has no {} for --time", column_), "");
      } else if (field.is_null()) {
        bad_->add(batch->lines[index], join(names, " "),
                  fmt::format("it has no {} for --time; {}its columns are:", column_,
                              did_you_mean(column_, names)));
      } else if (const auto time = times_.read(field.text, now_)) {
        take({*time, batch, index});
      } else {
        bad_->add(batch->lines[index], field.text, "its time cannot be read",
                  "--time-format reads other spellings");
      }
    }
    return true;
  }

  /// A record that leaps ahead is doubted until the next shows whether time has really moved. The
  /// very first has no record before it, and is judged by the two after it.
  void take(TimedRecord record) {
    const Wait idle = waited_ - std::exchange(last_arrival_, waited_);
    std::optional<Instant> present = reorder_.newest();
    if (present && idle > Reorder::longest_hold) {
      *present += std::chrono::floor<Duration>(idle);
      reorder_.run_on(*present);
    }

    if (!doubted_.empty()) {
      const auto is_far_behind = [&](const TimedRecord& other) {
        return other.time + longest_leap < doubted_[0].time;
      };
      if (!present && doubted_.size() == 1 && is_far_behind(record))
        return doubted_.push_back(std::move(record));
      const bool lone = is_far_behind(record);
      std::vector<TimedRecord> doubted = std::exchange(doubted_, {});
      lone ? reject_leap(doubted[0]) : reorder_.add(std::move(doubted[0]), doubted_since_);
      if (doubted.size() > 1) reorder_.add(std::move(doubted[1]), doubted_since_);
      present = reorder_.newest();
    }
    if (present && record.time <= *present + longest_leap)
      return reorder_.add(std::move(record), waited_);
    doubted_.push_back(std::move(record));
    doubted_since_ = waited_;
  }

  /// No later record has come to judge by, so the wall clock does. It cannot judge an old log, and
  /// a log that has not kept time with it may be in another zone.
  void settle_alone() {
    for (TimedRecord& record : std::exchange(doubted_, {})) {
      const auto present = reorder_.newest();
      const bool live = present && std::chrono::abs(*present - now_) < longest_leap;
      const bool wrong =
          present && record.time > std::max(*present, now_) + (live ? longest_leap : 24h);
      wrong ? reject_leap(record) : reorder_.add(std::move(record), doubted_since_);
    }
  }

  void reject_leap(const TimedRecord& record) {
    bad_->add(record.line(), TimestampWriter().write(record.time),
              "its time is more than an hour ahead of its neighbours'");
  }

  std::unique_ptr<Format> inner_;
  std::string column_;
  TimeReader times_;
  std::shared_ptr<BadRecords> bad_;
  Reorder reorder_;
  std::string scratch_;

  Instant now_;
  /// All the time spent waiting for input. Time spent waiting for the engine makes no record old.
  Wait waited_{};
  Wait last_arrival_{};
  std::vector<TimedRecord> doubted_;
  Wait doubted_since_{};
};

}  // namespace

std::unique_ptr<Format> make_replay(std::unique_ptr<Format> inner, const ReplaySettings& settings,
                                    Keys keys, std::shared_ptr<BadRecords> bad) {
  return std::make_unique<Replay>(std::move(inner), settings, keys, std::move(bad));
}

}  // namespace setsuna
