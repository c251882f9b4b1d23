#include "line_format.hpp"

#include "setsuna/base/gzip.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/regex.hpp"

namespace setsuna {
namespace {

constexpr Duration short_pause{100};
constexpr Duration multiline_pause{1000};

Records::Origins origins_for(const FormatSettings& settings) {
  if (settings.keep_originals) return Records::Origins::texts;
  return settings.replay.column ? Records::Origins::numbers : Records::Origins::nothing;
}

class LineFormat final : public Format {
 public:
  LineFormat(std::unique_ptr<Parser> parser, const FormatSettings& settings,
             std::shared_ptr<BadRecords> bad, InputCounters& counters)
      : parser_(std::move(parser)),
        bad_(std::move(bad)),
        counters_(counters),
        records_(*bad_, origins_for(settings)),
        to_skip_(settings.offset),
        by_pause_(settings.by_pause),
        joint_(settings.separator.empty() ? " " : settings.separator) {
    if (!settings.multiline) return;
    at_place("--multiline", [&] { first_line_.emplace(*settings.multiline); });
    joint_ = "\n";
  }

  void read(std::string_view bytes, Instant now, BatchSink& sink) override {
    silence_ = {};
    delivering(now, sink, [&] { lines_.cut(bytes, [&](const Line& line) { take_line(line); }); });
  }

  [[nodiscard]] std::optional<Wait> patience() const override {
    const bool holding =
        joined_start_ != 0 || (by_pause_ && lines_.partial_bytes() > 0) || parser_->is_undecided();
    if (!holding) return std::nullopt;
    return (first_line_ ? multiline_pause : short_pause) - silence_;
  }

  [[nodiscard]] int64_t held_lines() const override {
    const int64_t first = joined_start_ != 0 ? joined_start_ : parser_->first_held_line();
    return first == 0 ? 0 : lines_.whole_lines() - first + 1;
  }

  [[nodiscard]] size_t held_bytes() const override {
    return lines_.partial_bytes() + joined_.size() + parser_->held_bytes();
  }

  void waited(Wait silence, Instant now, BatchSink& sink) override {
    silence_ += silence;
    if (patience().value_or(Wait::max()) > Wait()) return;
    delivering(now, sink, [&] {
      if (by_pause_) lines_.flush([&](const Line& line) { take_line(line); });
      end_joined();
      parser_->decide(records_);
    });
  }

  void end(Ending ending, Instant now, BatchSink& sink) override {
    delivering(now, sink, [&] {
      lines_.flush([&](const Line& line) { take_last_line(line, ending); });
      end_joined();
      parser_->end(ending, records_);
    });
    bad_->summarize();
  }

 private:
  template <typename Work>
  void delivering(Instant now, BatchSink& sink, const Work& work) {
    records_.set_time(now);
    try {
      work();
    } catch (const Error&) {
      records_.hand_over(sink);
      throw;
    }
    records_.hand_over(sink);
  }

  void take_last_line(const Line& line, Ending ending) {
    if (ending == Ending::interrupted)
      return report(fmt::format("line {} was only partly read, and is left out", line.number));
    if (line.number == 1 && line.text.find('\r') != std::string_view::npos)
      throw ends_in_cr_alone();
    take_line(line);
  }

  void take_line(const Line& line) {
    if (line.number == 1) check_encoding(line.text);
    if (!by_pause_ && !first_line_) return take_record(line);

    if (first_line_ && first_line_->found_in(line.text)) end_joined();
    if (joined_start_ == 0) joined_start_ = line.number;
    if ((by_pause_ && trim(line.text).empty()) || joined_.size() > max_record_bytes) return;
    if (!joined_.empty()) joined_ += joint_;
    joined_ += line.text;
  }

  static void check_encoding(std::string_view start) {
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
      throw Error("the input is UTF-16\n  convert it first: iconv -f UTF-16 -t UTF-8");
    }
    if (is_gzip(start)) throw Error("the input is gzipped\n  read it through zcat");
  }

  void end_joined() {
    if (joined_start_ == 0) return;
    std::string text = std::exchange(joined_, {});
    while (text.ends_with('\n')) text.pop_back();
    take_record({text, std::exchange(joined_start_, 0), text.size() > max_record_bytes});
  }

  void take_record(const Line& record) {
    if (to_skip_ > 0) {
      --to_skip_;
      counters_.skipped.add();
    } else if (record.too_long) {
      records_.reject(record, "it is longer than the limit of 16 MiB");
    } else {
      parser_->parse(record, records_);
    }
  }

  std::unique_ptr<Parser> parser_;
  std::shared_ptr<BadRecords> bad_;
  InputCounters& counters_;
  LineCutter lines_;
  Records records_;
  int64_t to_skip_;
  Wait silence_{};

  // Where a record is several lines: how it ends, what goes between them, those so far, and the
  // number of their first.
  bool by_pause_;
  std::optional<Regex> first_line_;
  std::string joint_;
  std::string joined_;
  int64_t joined_start_ = 0;
};

}  // namespace

std::unique_ptr<Format> make_line_format(std::unique_ptr<Parser> parser,
                                         const FormatSettings& settings,
                                         std::shared_ptr<BadRecords> bad, InputCounters& counters) {
  return std::make_unique<LineFormat>(std::move(parser), settings, std::move(bad), counters);
}

}  // namespace setsuna
