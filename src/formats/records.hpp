#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "lines.hpp"
#include "setsuna/base/counters.hpp"
#include "setsuna/base/report.hpp"
#include "setsuna/formats/collector.hpp"
#include "setsuna/formats/settings.hpp"

namespace setsuna {

/// What becomes of one input's bad records.
class BadRecords {
 public:
  BadRecords(bool skip, InputCounters& counters, OnBadRecord tell)
      : skip_(skip), counters_(counters), tell_(std::move(tell)) {}

  /// Reports it and goes on, or throws Error. `remedies` are options that might make it good.
  void add(int64_t line, std::string_view text, std::string_view cause,
           std::string_view remedies = "");
  void summarize() const;

 private:
  bool skip_;
  InputCounters& counters_;
  OnBadRecord tell_;
  RepeatedFault faults_{"bad records"};
};

/// Where a parser puts what it makes of lines.
class Records : public Collector {
 public:
  /// What to keep of each record's line.
  enum class Origins { nothing, numbers, texts };

  Records(BadRecords& bad, Origins origins)
      : Collector(UINT16_MAX - 1), bad_(bad), origins_(origins) {}

  void end_row(const Line& line) {
    Collector::end_row();
    note(line);
  }
  void end_object(const Line& line) {
    if (Collector::end_object()) note(line);
  }

  /// Drops the record that has not ended. `cause` follows "line 3: ".
  void reject(const Line& line, std::string_view cause, std::string_view remedies = "") {
    drop_record();
    bad_.add(line.number, line.text, cause, remedies);
  }

  /// The day that bare clocks from now on belong to.
  void set_date(std::chrono::sys_days date) {
    end_batches();
    date_ = date;
  }

  void hand_over(BatchSink& sink);

 private:
  void end_batches();

  void note(const Line& line) {
    if (origins_ != Origins::nothing) numbers_.push_back(line.number);
    if (origins_ == Origins::texts) texts_.emplace_back(line.text);
  }

  BadRecords& bad_;
  Origins origins_;
  std::vector<int64_t> numbers_;
  std::vector<std::string> texts_;
  std::optional<std::chrono::sys_days> date_;
  std::vector<Batch> ended_;
};

}  // namespace setsuna
