#include "look_back.hpp"

#include <array>
#include <cmath>

#include "dialect/lower.hpp"
#include "dialect/traits.hpp"
#include "plan/expression.hpp"
#include "setsuna/base/duration.hpp"

namespace setsuna::sql {
namespace {

using namespace std::chrono_literals;
using std::chrono::sys_days;

/// The start of a year, and the end of a long month: "the start of the day" and "a month ago" are
/// at their nearest and their furthest.
constexpr std::array<Instant, 2> probes{sys_days(2024y / 1 / 1), sys_days(2025y / 2 / 1) - 1ms};

bool depends_only_on_now(const Node& node) {
  const bool expression =
      node.kind == Kind::call || node.kind == Kind::binary || node.kind == Kind::cast;
  return expression && depends_on_now(node) && !is_volatile(node) &&
         !any_within(node, [](const Node& part) {
           return part.kind == Kind::column || part.kind == Kind::field ||
                  part.kind == Kind::newest || part.kind == Kind::query ||
                  part.kind == Kind::over || is_aggregate_call(part);
         });
}

class Prober {
 public:
  Prober(Connection& connection, const Window& stream) : workspace_(connection, stream) {}

  LookBack furthest(const Node& node) {
    if (depends_only_on_now(node)) return offset(node);
    LookBack found;
    if (relation_of(node) || node.is(Kind::call, "is_between")) found = turning_ages(node);
    for (const Node& child : node.children) found.cover(furthest(child));
    return found;
  }

 private:
  /// For a time such as `ago('1h')`: how long before now it is, if that is the same to the second.
  LookBack offset(const Node& expression) {
    Scalar time(workspace_, as_number(expression), workspace_.own_stream());
    std::array<double, probes.size()> seconds{};
    for (size_t i = 0; i < probes.size(); ++i) {
      time.update({probes[i]});
      if (time.value().is_null()) return {};
      seconds[i] = epoch_seconds(probes[i]).real() - time.value().real();
    }
    const bool steady = std::abs(seconds[0] - seconds[1]) < 1;
    if (!steady || seconds[0] <= 0) return {};
    const Duration span(
        std::llround(std::min(seconds[0] * 1000, static_cast<double>(max_duration.count()))));
    return {span, span};
  }

  /// For a test such as `now() - C_TIME < 60`: the age of a row at which its answer changes.
  LookBack turning_ages(Node test) {
    const Node row_time =
        workspace_.add({"", [this](const Moment&) { return Value(writer_.write(row_time_)); }});
    for_each_within(test, [&](Node& node) {
      const bool picks_one = is_aggregate_call(node) &&
                             is_one_of(node.text, {"min", "max", "first", "last"}) &&
                             node[0].children.size() == 1 && node[0][0].kind == Kind::parameter;
      if (picks_one || is_column(node, time_name)) node = row_time;
    });
    if (!contains(test, Kind::parameter) || !depends_only_on_now(test)) return {};
    Scalar answer(workspace_, test, workspace_.own_stream());
    const auto [least, most] =
        std::minmax({turning_age(answer, probes[0]), turning_age(answer, probes[1])});
    return {least, most};
  }

  Duration turning_age(Scalar& answer, Instant now) {
    const auto holds_at = [&](Duration age) {
      row_time_ = now - age;
      answer.update({now});
      return to_text(answer.value()) == "1";
    };
    const bool fresh = holds_at(0ms);
    Duration same = 0ms;
    Duration turned = 1ms;
    for (; holds_at(turned) == fresh; turned *= 2) {
      if (turned > max_duration) return 0ms;
      same = turned;
    }
    while (turned - same > 1ms) {
      const Duration middle = (same + turned) / 2;
      (holds_at(middle) == fresh ? same : turned) = middle;
    }
    // A bound that includes its end turns a millisecond past the round number that the user wrote.
    return same % 10ms == 0ms ? same : turned;
  }

  Workspace workspace_;
  Instant row_time_;
  TimestampWriter writer_;
};

}  // namespace

LookBack find_look_back(const Node& query, Connection& connection, const Window& stream) {
  const LookBack furthest = Prober(connection, stream).furthest(query);
  return any_within(query, [](const Node& part) { return is_column(part, time_name); })
             ? furthest
             : LookBack{};
}

}  // namespace setsuna::sql
