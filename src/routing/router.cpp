#include "setsuna/routing/router.hpp"

#include "setsuna/base/text.hpp"
#include "setsuna/record/batch_editor.hpp"
#include "setsuna/record/json.hpp"

namespace setsuna {
namespace {

constexpr size_t most_jumps = 16;
constexpr size_t most_tags_remembered = 1000;

}  // namespace

/// Where a batch stands in a bus, and where it goes on when that has ended.
struct Router::Frame {
  Bus* bus;
  size_t place = 0;
  const Frame* outer = nullptr;
};

/// What has happened to a batch so far.
struct Router::Trip {
  struct Visit {
    const Bus* label;
    std::string tag;
  };

  void enter(const Bus::Step& step, const std::string& tag) {
    is_unasked = is_unasked && !step.pattern.names(tag);
  }

  const Lineage* lineage;
  bool is_used = false;
  bool is_bad = false;
  /// We have made it, and no block that it has entered has named its tag.
  bool is_unasked = false;
  std::vector<Visit> visits;
};

/// Takes what a filter gives on its way.
class Router::Passage final : public FilterSink {
 public:
  Passage(Router& router, const Bus::Step& step, const Frame& frame, const Trip& trip)
      : router_(router), step_(step), frame_(frame), trip_(trip) {}

  void pass(Batch batch) override { router_.go_on(std::move(batch), frame_, trip_); }
  void drop(size_t records) override {
    router_.counters_.dropped.bump(static_cast<int64_t>(records));
  }

  /// With no label for them they go on as they are, so that nothing is lost.
  void fail(Batch batch, std::string_view cause) override {
    router_.counters_.failed.bump(batch.view().size());
    std::string first;
    JsonRecordWriter().append(first, {batch.columns, batch.view(), 0});
    router_.failures_.add(fmt::format("{}: {}\n  {}", step_.place, cause, excerpt(first)));
    if (router_.error_label_ == nullptr || trip_.is_bad) return pass(std::move(batch));
    router_.go_on(with_errors(batch, [&](uint32_t) { return Field{cause}; }),
                  {router_.error_label_}, {trip_.lineage, true, true});
  }

 private:
  Router& router_;
  const Bus::Step& step_;
  const Frame& frame_;
  const Trip& trip_;
};

void Router::send(Batch batch, Bus& first, Bus& then) {
  static const Lineage from_outside;
  const Frame outer{&then};
  if (!batch.is_bad) return go_on(std::move(batch), {&first, 0, &outer}, {&from_outside});
  send_bad(std::move(batch), from_outside);
}

void Router::send(Batch batch, Bus& bus, const Lineage& lineage, bool is_used) {
  if (batch.is_bad) return send_bad(std::move(batch), lineage);
  go_on(std::move(batch), {&bus}, {&lineage, is_used, false, true});
}

/// Whoever found it bad has counted and reported it.
void Router::send_bad(Batch batch, const Lineage& lineage) {
  if (error_label_ != nullptr) go_on(std::move(batch), {error_label_}, {&lineage, true, true});
}

void Router::go_on(Batch batch, Frame frame, Trip trip) {
  while (true) {
    const Bus::Step* step = frame.bus->next(batch.tag, frame.place);
    if (step == nullptr) {
      if (frame.outer == nullptr) break;
      frame = Frame(*frame.outer);
    } else if (auto* const* keeper = std::get_if<Keeper*>(&step->work)) {
      // A filter may have made it anew since it was found bad.
      batch.is_bad = trip.is_bad;
      trip.is_used = offer(batch, **keeper, *step, *trip.lineage) || trip.is_used;
    } else if (const auto* copy = std::get_if<Bus::Copy>(&step->work)) {
      jump(batch, *copy->target, *step, trip);
      trip.is_used = true;
    } else if (auto* const* filter = std::get_if<Filter*>(&step->work)) {
      if (trip.is_unasked && (*filter)->drops_records() && !step->pattern.names(batch.tag))
        continue;
      Passage passage(*this, *step, frame, trip);
      return (*filter)->apply(std::move(batch), passage);
    } else if (const auto* nest = std::get_if<Bus::Nest>(&step->work)) {
      trip.enter(*step, batch.tag);
      return go_on(std::move(batch), {nest->inner, 0, &frame}, std::move(trip));
    } else if (const auto* to = std::get_if<Bus::Jump>(&step->work)) {
      return jump(std::move(batch), *to->label, *step, std::move(trip));
    } else {
      return std::get<Output*>(step->work)->write(batch);
    }
  }
  if (!trip.is_used) note_unused(batch);
}

void Router::jump(Batch batch, Bus& label, const Bus::Step& step, Trip trip) {
  const bool has_been_there = std::ranges::any_of(trip.visits, [&](const Trip::Visit& visit) {
    return visit.label == &label && visit.tag == batch.tag;
  });
  if (has_been_there) return cut_loop(batch, step, "they have been through that label");
  if (trip.visits.size() == most_jumps)
    return cut_loop(batch, step,
                    fmt::format("they have been through {} labels, the limit", most_jumps));
  trip.enter(step, batch.tag);
  trip.visits.push_back({&label, batch.tag});
  go_on(std::move(batch), {&label}, std::move(trip));
}

/// Returns whether it was kept.
bool Router::offer(const Batch& batch, Keeper& keeper, const Bus::Step& step,
                   const Lineage& lineage) {
  if (!lineage.empty() && (lineage.back() == keeper.name() || !step.pattern.names(batch.tag)))
    return false;
  if (std::ranges::count(lineage, keeper.name()) > 0) {
    cut_loop(batch, step,
             fmt::format("they come from its own events, by way of {}", join(lineage, ", ")));
    return false;
  }
  return keeper.keep(batch, lineage);
}

void Router::cut_loop(const Batch& batch, const Bus::Step& step, std::string_view why) {
  counters_.looped.bump(batch.view().size());
  loops_.add(
      fmt::format("{}: cut a loop of records tagged {}: {}", step.place, excerpt(batch.tag), why));
}

void Router::note_unused(const Batch& batch) {
  counters_.unused.bump(batch.view().size());
  if (unused_tags_.size() == most_tags_remembered) unused_tags_.clear();
  if (!unused_tags_.insert(batch.tag).second) return;
  unused_.add(
      fmt::format("no <match>, <stream> or task takes the records tagged {}\n  to drop them "
                  "quietly, give them a <match> of type null",
                  excerpt(batch.tag)));
}

void Router::summarize() const {
  for (const RepeatedFault* faults : {&loops_, &failures_}) faults->summarize();
  if (const int64_t unused = counters_.unused.get(); unused > 0)
    report(fmt::format("nothing used {}", count_of(unused, "record")));
}

}  // namespace setsuna
