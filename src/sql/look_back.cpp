#include "look_back.hpp"

#include <array>
#include <cmath>

#include "dialect/lower.hpp"
#include "dialect/scope.hpp"
#include "dialect/traits.hpp"
#include "plan/expression.hpp"
#include "setsuna/base/duration.hpp"
#include "setsuna/base/letters.hpp"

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

/// `max(C_TIME)` or `(select last(C_TIME) from ...)`, where `picks` are max and last.
bool picks_time(const Node& node, std::initializer_list<std::string_view> picks) {
  if (const Node* select = node.kind == Kind::query ? only_select(node) : nullptr) {
    return (*select)[0][0].kind == Kind::item && picks_time((*select)[0][0][0], picks);
  }
  return is_aggregate_call(node) && is_one_of(node.text, picks) && node[0].children.size() == 1 &&
         is_column(node[0][0], time_name);
}

bool mentions_time(const Node& node) {
  return any_within(node, [](const Node& part) { return is_column(part, time_name); });
}

class Prober {
 public:
  Prober(const Node& query, Connection& connection, const Window& own)
      : workspace_(connection, own), uses_time_(mentions_time(query)) {
    for_each_within(query, [&](const Node& part) {
      if (part.kind == Kind::stream) found[part.text];
      if (part.kind == Kind::newest) found[part.label];
      if (part.kind == Kind::item && !part.text.empty() && mentions_time(part))
        aliases_.emplace(upper_case(part.text), &part[0]);
    });
  }

  /// `counts` is false in a comparison with a field, which says nothing of the rows' age.
  void probe(const Node& node, const Scope& scope, std::string qualifier = "", bool counts = true) {
    LookBack here;
    const bool whole = depends_only_on_now(node);
    if (whole) here = offset(node);
    if (!whole && (relation_of(node) || node.is(Kind::call, "is_between"))) {
      const Node test = in_terms_of_time(node);
      here = turning_ages(test);
      counts = mentions_time(test) || !contains(test, Kind::column);
      qualifier = time_qualifier(node);
    }
    if (counts && uses_time_ && here.most > 0ms) {
      for (const std::string& stream : scope.streams(qualifier)) found[stream].cover(here);
    }
    if (whole) return;
    const Scope inner = scope.inside(node);
    for (const Node& child : node.children) {
      child.kind == Kind::query ? probe(child, inner, "", counts)
                                : probe(child, inner, qualifier, counts);
    }
  }

  std::map<std::string, LookBack> found;

 private:
  static std::string time_qualifier(const Node& test) {
    std::set<std::string> qualifiers;
    for_each_within(test, [&](const Node& part) {
      if (is_column(part, time_name)) qualifiers.insert(part.label);
    });
    return qualifiers.size() == 1 ? *qualifiers.begin() : "";
  }

  /// With aliases written out, the newest row's time as now, and the oldest's as any row's.
  [[nodiscard]] Node in_terms_of_time(Node test) const {
    for_each_within(test, [&](Node& node) {
      const auto alias =
          node.kind == Kind::column ? aliases_.find(upper_case(node.text)) : aliases_.end();
      if (alias != aliases_.end()) node = *alias->second;
    });
    simplify(test, depends_on_now(test));
    return test;
  }

  static void simplify(Node& node, bool has_now) {
    const bool newest = picks_time(node, {"max", "last"});
    if (newest || picks_time(node, {"min", "first"})) {
      node = newest && !has_now ? make_call("now") : make(Kind::column, time_name);
    }
    for (Node& child : node.children) simplify(child, has_now);
  }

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
      if (is_column(node, time_name)) node = row_time;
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
  bool uses_time_;
  /// The results that are made from C_TIME, by their names in upper case.
  std::map<std::string, const Node*> aliases_;
  Instant row_time_;
  TimestampWriter writer_;
};

}  // namespace

std::map<std::string, LookBack> find_look_backs(const Node& query, Connection& connection,
                                                const Window& own) {
  Prober prober(query, connection, own);
  prober.probe(query, Scope(query));
  return std::move(prober.found);
}

}  // namespace setsuna::sql
