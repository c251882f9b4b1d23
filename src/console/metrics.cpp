#include "metrics.hpp"

#include <absl/strings/str_replace.h>

#include "measures.hpp"
#include "setsuna/base/letters.hpp"
#include "setsuna/base/memory_use.hpp"

namespace setsuna {
namespace {

/// By their labels, with the braces.
using Samples = std::map<std::string, int64_t>;

void append_family(std::string& out, const std::string& name, Measure::Kind kind,
                   std::string_view help, const Samples& samples) {
  if (samples.empty()) return;
  const bool is_total = kind == Measure::Kind::total;
  const std::string whole = name + (is_total ? "_total" : "");
  out +=
      fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", whole, help, is_total ? "counter" : "gauge");
  for (const auto& [labels, value] : samples) out += fmt::format("{}{} {}\n", whole, labels, value);
}

/// Parts that have the same name are added up.
Samples samples_of(const Exhibit& exhibit, const Role& role, const Measure& measure) {
  Samples samples;
  for (const Exhibit::Part& part : exhibit.parts) {
    const std::string& title = part.profile.*role.title;
    if (title.empty()) continue;
    const std::string value =
        absl::StrReplaceAll(printable(title), {{"\\", "\\\\"}, {"\"", "\\\""}});
    samples[fmt::format("{{name=\"{}\"}}", value)] += measure.read(*part.counters);
  }
  return samples;
}

void append_cluster(std::string& out, const cluster::Cluster::View& view) {
  append_family(out, "setsuna_cluster_connected", Measure::Kind::level,
                "1 while Redis can be used.", {{"", view.problem.empty() ? 1 : 0}});
  append_family(out, "setsuna_cluster_nodes", Measure::Kind::level, "Nodes, this one included.",
                {{"", std::ssize(view.nodes) + 1}});
  append_family(out, "setsuna_cluster_shares_stored", Measure::Kind::total,
                "Changes of groups that this node has stored in Redis.",
                {{"", view.shares_stored}});
}

}  // namespace

std::string write_metrics(const Exhibit& exhibit) {
  std::string out;
  for (const Role& role : roles()) {
    for (const Measure& measure : role.measures) {
      append_family(out, fmt::format("setsuna_{}_{}", role.name, measure.name), measure.kind,
                    measure.help, samples_of(exhibit, role, measure));
    }
  }
  if (exhibit.cluster != nullptr) append_cluster(out, exhibit.cluster->view());
  append_family(out, "process_resident_memory_bytes", Measure::Kind::level,
                "Its memory, with the shared rows that it has touched.", {{"", memory_use().all}});
  append_family(out, "process_start_time_seconds", Measure::Kind::level, "When it started.",
                {{"", exhibit.started.time_since_epoch() / std::chrono::seconds(1)}});
  return out;
}

}  // namespace setsuna
