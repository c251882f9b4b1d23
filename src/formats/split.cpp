#include "setsuna/formats/split.hpp"

#include "field_splitter.hpp"
#include "lines.hpp"
#include "setsuna/base/error.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/batch_builder.hpp"

namespace setsuna {
namespace {

constexpr Duration record_pause{100};

class SplitFormat final : public Format {
 public:
  SplitFormat(const SplitSettings& settings, InputCounters& counters)
      : settings_(settings), counters_(counters), splitter_(settings), to_skip_(settings.offset) {
    if (!settings.columns.names.empty()) {
      columns_ = std::make_shared<Columns>(settings.columns.names);
    }
  }

  void read(std::string_view bytes, Instant now, BatchSink& sink) override {
    unpaused_ = true;
    lines_.cut(bytes, [&](const Line& line) { take_line(line, now, sink); });
    hand_over(sink);
  }

  [[nodiscard]] std::optional<Duration> awaited_pause() const override {
    return settings_.by_pause && unpaused_ ? std::optional(record_pause) : std::nullopt;
  }

  void pause(Instant now, BatchSink& sink) override {
    unpaused_ = false;
    lines_.flush([&](const Line& line) { take_line(line, now, sink); });
    if (burst_start_ != 0) {
      const std::string text = std::exchange(burst_, {});
      take_record({text, std::exchange(burst_start_, 0), text.size() > max_record_bytes}, now,
                  sink);
    }
    hand_over(sink);
  }

  void end(Ending ending, Instant now, BatchSink& sink) override {
    if (ending == Ending::interrupted) {
      lines_.flush([](const Line& line) {
        report(fmt::format("line {} was only partly read, and is left out", line.number));
      });
    }
    lines_.flush([&](const Line& line) {
      if (line.number == 1 && line.text.find('\r') != std::string_view::npos) {
        throw Error("the input's lines end in CR alone\n  convert them first: tr '\\r' '\\n'");
      }
      take_line(line, now, sink);
    });
    pause(now, sink);
    if (!first_skipped_.empty()) {
      report(fmt::format("skipped {}; the first was {}",
                         count_of(counters_.rejected.get(), "bad record"), first_skipped_));
    }
  }

 private:
  void take_line(const Line& line, Instant now, BatchSink& sink) {
    if (line.number == 1 &&
        (line.text.starts_with("\xFF\xFE") || line.text.starts_with("\xFE\xFF"))) {
      throw Error("the input is UTF-16\n  convert it first: iconv -f UTF-16 -t UTF-8");
    }
    if (!settings_.by_pause) return take_record(line, now, sink);

    if (burst_start_ == 0) burst_start_ = line.number;
    if (trim(line.text).empty() || burst_.size() > max_record_bytes) return;
    if (!burst_.empty()) burst_ += settings_.separator.empty() ? " " : settings_.separator;
    burst_ += line.text;
  }

  void take_record(const Line& record, Instant now, BatchSink& sink) {
    if (to_skip_ > 0) {
      --to_skip_;
      return counters_.skipped.add();
    }
    if (record.too_long) return reject(record, "is longer than the limit of 16 MiB", "", sink);
    if (builder_.text_size() + record.text.size() > BatchBuilder::narrow_text) hand_over(sink);

    splitter_.split(record, builder_);
    const size_t fields = builder_.open_fields();
    if (fields == 0) return;
    if (!columns_ && fields <= max_columns) columns_ = numbered_columns(fields);
    if (!columns_ || fields != columns_->size()) return reject_field_count(record, fields, sink);
    builder_.end_record(now);
    if (settings_.keep_originals) originals_.emplace_back(record.text);
  }

  void reject_field_count(const Line& record, size_t fields, BatchSink& sink) {
    builder_.drop_record();
    // Only the first is described.
    if (!first_skipped_.empty()) return counters_.rejected.add();
    const size_t wanted = columns_ ? columns_->size() : max_columns;
    const char* decider =
        settings_.columns.names.empty() ? "the first record has" : "-column names";
    const std::string cause =
        fmt::format("has {}, but {} {}", count_of(static_cast<int64_t>(fields), "field"),
                    columns_ ? decider : "the limit is", wanted);
    const char* remedy =
        fields > wanted ? R"(-column "A B REST..." lets the last column take the rest of the line)"
                        : "-sept 1 keeps empty fields";
    reject(record, cause,
           fmt::format("; -offset N skips a header; -sep sets the separator;\n  {}", remedy), sink);
  }

  void reject(const Line& record, std::string_view cause, std::string_view remedies,
              BatchSink& sink) {
    std::string fault =
        fmt::format("line {}: it {}\n  {}", record.number, cause, excerpt(record.text));
    if (!settings_.skip_bad_records) {
      hand_over(sink);
      throw Error("{}\n  -skiperror skips such records{}", fault, remedies);
    }
    if (first_skipped_.empty()) first_skipped_ = std::move(fault);
    counters_.rejected.add();
  }

  void hand_over(BatchSink& sink) {
    if (builder_.empty()) return;
    Batch batch = builder_.finish(columns_);
    batch.originals = std::exchange(originals_, {});
    sink.accept(std::move(batch));
  }

  SplitSettings settings_;
  InputCounters& counters_;
  LineCutter lines_;
  FieldSplitter splitter_;
  BatchBuilder builder_;
  std::shared_ptr<const Columns> columns_;
  std::vector<std::string> originals_;
  int64_t to_skip_;
  std::string first_skipped_;

  // The lines since the last pause, when a pause ends a record, and the number of their first.
  std::string burst_;
  int64_t burst_start_ = 0;
  bool unpaused_ = false;
};

}  // namespace

std::unique_ptr<Format> make_split_format(const SplitSettings& settings, InputCounters& counters) {
  return std::make_unique<SplitFormat>(settings, counters);
}

}  // namespace setsuna
