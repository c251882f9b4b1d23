#include "intake.hpp"

#include "setsuna/base/text.hpp"
#include "setsuna/record/batch_builder.hpp"

namespace setsuna {

Intake::Intake(const InputSettings& settings, InputSink& sink, InputCounters& counters)
    : sink_(sink),
      counters_(counters),
      is_routed_(settings.is_routed),
      tag_(settings.tag.value_or(settings.type)),
      prefix_(is_routed_ ? fmt::format("{} source: ", settings.type) : ""),
      to_skip_(settings.records.offset) {
  if (!settings.records.columns.names.empty())
    columns_ = std::make_shared<Columns>(settings.records.columns.names);
}

Intake::~Intake() {
  for (const RepeatedFault* faults : {&refusals_, &bad_records_, &faults_}) faults->summarize();
}

bool Intake::accept(Batch batch) {
  Delivery delivery;
  delivery.batches.push_back(std::move(batch));
  return deliver(std::move(delivery));
}

bool Intake::deliver(Delivery delivery) {
  for (Batch& batch : delivery.batches) {
    if (batch.tag.empty()) batch.tag = tag_;
  }
  return sink_.deliver(std::move(delivery));
}

std::unique_ptr<Format> Intake::make_format(const FormatSettings& settings,
                                            const std::string& origin, const std::string& tag) {
  if (!is_routed_) return setsuna::make_format(settings, counters_);
  FormatSettings own = settings;
  own.skip_bad_records = settings.skip_bad_records.value_or(true);
  own.on_bad_record = [this, origin, tag](int64_t line, std::string_view text,
                                          std::string_view cause) {
    pass_on(tag, fmt::format("{}, line {}", origin, line), text, cause);
  };
  return setsuna::make_format(own, counters_);
}

size_t Intake::skip(size_t records) {
  if (!is_skipping()) return 0;
  const auto wanted = static_cast<int64_t>(records);
  const int64_t skipped = std::clamp<int64_t>(to_skip_.fetch_sub(wanted), 0, wanted);
  counters_.skipped.add(skipped);
  return static_cast<size_t>(skipped);
}

void Intake::refuse(int64_t records, const std::string& peer, std::string_view cause) {
  counters_.rejected.add(records);
  refusals_.add(fmt::format("{}refused a message from {}: {}", prefix_, peer, cause));
}

void Intake::count_lost(int64_t datagrams, const std::string& origin) {
  if (datagrams > 0)
    refuse(datagrams, origin,
           fmt::format("the system had no room for {} while setsuna was behind", datagrams));
}

void Intake::reject(const std::string& tag, std::string_view origin, std::string_view text,
                    std::string_view cause) {
  counters_.rejected.add();
  pass_on(tag, origin, text, cause);
}

void Intake::pass_on(const std::string& tag, std::string_view origin, std::string_view text,
                     std::string_view cause) {
  bad_records_.add(fmt::format("{}{}: {}\n  {}", prefix_, origin, cause, excerpt(text)));
  static const auto columns =
      std::make_shared<const Columns>(Columns{"message", "error", "origin"});
  BatchBuilder builder;
  for (const std::string_view field : {text, cause, origin}) builder.add(field);
  builder.end_record(wall_time());
  Batch batch = builder.finish(columns);
  batch.tag = tag;
  batch.is_bad = true;
  accept(std::move(batch));
}

void Intake::complain(std::string_view message) {
  faults_.add(fmt::format("{}{}", prefix_, message));
}

FormatSettings whole_lines_by_default(FormatSettings settings) {
  if (!settings.name && !settings.regex && settings.columns.names.empty() &&
      settings.separator.empty() && !settings.by_pause)
    settings.name = "none";
  return settings;
}

}  // namespace setsuna
