#pragma once

#include <string>
#include <vector>

#include "setsuna/record/batch_builder.hpp"
#include "setsuna/record/json.hpp"
#include "setsuna/rules/event.hpp"

namespace setsuna {

/// The action that makes records of a rule's events, tagged `alert.RULE`, for the router.
class EventRecords final : public EventSink {
 public:
  explicit EventRecords(const std::string& rule) : tag_("alert." + rule) {}

  [[nodiscard]] bool wants_rows() const override { return true; }
  void deliver(const Event& event) override;

  [[nodiscard]] bool empty() const { return builder_.empty(); }
  /// It is not empty.
  std::vector<Batch> take();

 private:
  void end_batch();

  std::string tag_;
  BatchBuilder builder_;
  std::vector<Batch> batches_;
  TimestampWriter times_;
  JsonRecordWriter records_;
  std::string text_;
};

}  // namespace setsuna
