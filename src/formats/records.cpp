#include "records.hpp"

#include "setsuna/base/text.hpp"

namespace setsuna {

void BadRecords::add(int64_t line, std::string_view text, std::string_view cause,
                     std::string_view remedies) {
  counters_.rejected.add();
  if (skip_ && tell_) return tell_(line, text, cause);
  const std::string fault = fmt::format("line {}: {}\n  {}", line, cause, excerpt(text));
  if (!skip_)
    throw Error("{}\n  -skiperror skips such records{}{}", fault, remedies.empty() ? "" : "; ",
                remedies);
  faults_.add(fault);
}

void BadRecords::summarize() const {
  if (faults_.count() > 0)
    report(fmt::format("skipped {}", count_of(faults_.count(), "bad record")));
}

void Records::hand_over(BatchSink& sink) {
  end_batches();
  for (Batch& batch : std::exchange(ended_, {})) sink.accept(std::move(batch));
}

void Records::end_batches() {
  int64_t first = 0;
  for (Batch& batch : take()) {
    const int64_t end = first + batch.view().size();
    if (!numbers_.empty()) batch.lines.assign(numbers_.begin() + first, numbers_.begin() + end);
    if (!texts_.empty()) batch.originals.assign(texts_.begin() + first, texts_.begin() + end);
    first = end;
    batch.date = date_;
    ended_.push_back(std::move(batch));
  }
  numbers_.clear();
  texts_.clear();
}

}  // namespace setsuna
