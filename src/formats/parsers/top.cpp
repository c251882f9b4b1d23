#include <array>
#include <cmath>

#include "calendar.hpp"
#include "parser.hpp"

namespace setsuna {
namespace {

/// The numbers in a text, each with a decimal point or comma at most. Labels differ between
/// languages, and their order does not.
std::vector<double> numbers_in(std::string_view text) {
  std::vector<double> numbers;
  for (TextCursor rest(text);
       rest.take_while([](char c) { return !is_digit(c); }), !rest.at_end();) {
    std::string number(rest.digits());
    const std::string_view next = rest.rest();
    if (next.size() > 1 && (next[0] == '.' || next[0] == ',') && is_digit(next[1])) {
      rest.take(1);
      number.append(".").append(rest.digits());
    }
    numbers.push_back(first_number(number).real());
  }
  return numbers;
}

/// One record for each refresh of `top -b`.
class TopParser final : public Parser {
 public:
  [[nodiscard]] Columns known_columns() const override { return *columns_; }

  void parse(const Line& line, Records& records) override {
    TextCursor text(trim(line.text));
    if (text.skip("top - ")) {
      end_summary(records);
      start_summary(text, line, records);
    } else if (text.at_end()) {
      end_summary(records);
    } else if (summary_) {
      read_summary_line(text, records);
    } else if (refreshes_ == 0 && ++lines_before_ > most_lines_before) {
      throw not_top();
    }
  }

  void end(Format::Ending ending, Records& records) override {
    if (ending == Format::Ending::complete) end_summary(records);
    if (refreshes_ == 0 && lines_before_ > 0) throw not_top();
  }

 private:
  static constexpr int most_lines_before = 20;

  /// In the order of the columns after `time`.
  enum Figure {
    users,
    load1,
    load5,
    load15,
    tasks,
    running,
    zombie,
    cpu_user,
    cpu_system,
    cpu_idle,
    cpu_iowait,
    cpu_steal,
    mem_total,
    mem_free,
    mem_used,
    mem_available,
    swap_used,
    figure_count
  };

  struct Summary {
    std::string first_line;
    int64_t number;
    Duration time;
    std::array<std::optional<double>, figure_count> figures{};
    int processors = 0;
  };

  static Error not_top() {
    return Error("no line starts with \"top - \"\n  --format top reads the output of top -b");
  }

  void start_summary(TextCursor text, const Line& line, Records& records) {
    const auto clock = take_clock(text);
    const std::vector<double> numbers = numbers_in(text.rest());
    if (!clock || numbers.size() < 4)
      return records.reject(line, "it lacks the time, the users or the load averages");
    summary_ = {std::string(line.text), line.number, *clock};
    std::copy(numbers.end() - 4, numbers.end(), summary_->figures.begin());
    ++refreshes_;
  }

  void read_summary_line(TextCursor text, Records& records) {
    auto& figures = summary_->figures;
    const std::string label = lower_ascii(text.until(":"));
    if (label.find("cpu") != std::string::npos) {
      while (!text.at_end()) add_processor(numbers_in(text.until(":")));
      return;
    }
    const std::vector<double> numbers = numbers_in(text.rest());
    if (numbers.size() < 3) return;
    if (summary_->processors == 0 && !figures[tasks]) {
      figures[tasks] = numbers[0];
      figures[running] = numbers[1];
      figures[zombie] = numbers.back();
      return;
    }

    // Before procps 3.3.10, "used" came before "free", and the unit was always KiB.
    const bool is_old = text.rest().find("used") < text.rest().find("free") &&
                        text.rest().find("free") != std::string_view::npos;
    const size_t power =
        label.size() > 3 && label[1] == 'i' ? std::string_view("kmgtpe").find(label[0]) : 0;
    const auto mebibytes = [&](size_t place) {
      return numbers[place] * std::pow(1024.0, static_cast<double>(power) - 1);
    };
    if (!figures[mem_total]) {
      figures[mem_total] = mebibytes(0);
      figures[mem_free] = mebibytes(is_old ? 2 : 1);
      figures[mem_used] = mebibytes(is_old ? 1 : 2);
      return;
    }
    figures[swap_used] = mebibytes(is_old ? 1 : 2);
    if (!is_old && numbers.size() > 3) figures[mem_available] = mebibytes(3);
    end_summary(records);
  }

  /// `us sy ni id wa hi si st`. With a line for each processor, the summary is their average.
  void add_processor(const std::vector<double>& numbers) {
    constexpr std::array<std::pair<Figure, size_t>, 5> places{
        {{cpu_user, 0}, {cpu_system, 1}, {cpu_idle, 3}, {cpu_iowait, 4}, {cpu_steal, 7}}};
    const int count = ++summary_->processors;
    // The first refresh covers only the moment of top's own start.
    if (refreshes_ == 1) return;
    for (const auto& [figure, place] : places) {
      auto& average = summary_->figures[figure];
      if (place < numbers.size())
        average = average.value_or(0) + (numbers[place] - average.value_or(0)) / count;
    }
  }

  void end_summary(Records& records) {
    if (!summary_) return;
    const Summary summary = *std::exchange(summary_, std::nullopt);
    BatchBuilder& builder = records.start_row(columns_);
    std::string text;
    builder.add(spell_clock(summary.time, text));
    for (const auto& figure : summary.figures) {
      const bool known = figure && std::isfinite(*figure * 1000);
      builder.add(
          known ? Field{text = to_text(Value(std::round(*figure * 1000) / 1000)), FieldType::number}
                : null_field);
    }
    records.end_row({summary.first_line, summary.number});
  }

  std::shared_ptr<const Columns> columns_ =
      std::make_shared<Columns>(split("time users load1 load5 load15 tasks running zombie cpu_user "
                                      "cpu_system cpu_idle cpu_iowait cpu_steal "
                                      "mem_total mem_free mem_used mem_available swap_used",
                                      " "));
  std::optional<Summary> summary_;
  int64_t refreshes_ = 0;
  int lines_before_ = 0;
};

}  // namespace

std::unique_ptr<Parser> make_top_parser(const FormatSettings& /*settings*/) {
  return std::make_unique<TopParser>();
}

}  // namespace setsuna
