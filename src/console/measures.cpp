#include "measures.hpp"

#include <array>

namespace setsuna {
namespace {

using enum Measure::Kind;
using C = const Counters&;

// clang-format off
constexpr std::array input{
    Measure{"accepted", total, [](C c) { return c.input.accepted.get(); }, "Records that were accepted."},
    Measure{"skipped", total, [](C c) { return c.input.skipped.get(); }, "Records that an offset passed over."},
    Measure{"rejected", total, [](C c) { return c.input.rejected.get(); }, "Records and messages that were refused or could not be read."}};

constexpr std::array stream{
    Measure{"records", total, [](C c) { return c.stream.records.get(); }, "Records that this process has added."},
    Measure{"rows", level, [](C c) { return c.stream.rows.get(); }, "Rows in the window."},
    Measure{"bytes", level, [](C c) { return c.stream.bytes.get(); }, "What the window's rows take."}};

constexpr std::array rule{
    Measure{"seen", total, [](C c) { return c.rule.seen.get(); }, "Records that it has looked at."},
    Measure{"passed_triggers", total, [](C c) { return c.rule.passed_triggers.get(); }, "Records that passed its triggers."},
    Measure{"passed_queries", total, [](C c) { return c.rule.passed_queries.get(); }, "Records, or a timer's rows, for which its queries held."},
    Measure{"failed_queries", total, [](C c) { return c.rule.failed_queries.get(); }, "Queries that failed."},
    Measure{"events", total, [](C c) { return c.rule.events.get(); }, "Events that it has sent."},
    Measure{"suppressed", total, [](C c) { return c.rule.suppressed.get(); }, "Events that a cooldown kept back."},
    Measure{"firing", level, [](C c) { return c.rule.firing.get(); }, "Keys that are firing."},
    Measure{"actions_succeeded", total, [](C c) { return c.actions.succeeded.get(); }, "Actions that succeeded."},
    Measure{"actions_failed", total, [](C c) { return c.actions.failed.get(); }, "Actions that failed."},
    Measure{"actions_timed_out", total, [](C c) { return c.actions.timed_out.get(); }, "Scripts that ran out of time."}};

constexpr std::array rollup{
    Measure{"records", total, [](C c) { return c.rollup.records.get(); }, "Records that a task has read."},
    Measure{"late", total, [](C c) { return c.rollup.late.get(); }, "Records whose period was no longer kept."},
    Measure{"failed", total, [](C c) { return c.rollup.failed.get(); }, "Records that a task could not count."},
    Measure{"rows", total, [](C c) { return c.rollup.rows.get(); }, "Rows that it has sent."},
    Measure{"tasks", level, [](C c) { return c.rollup.tasks.get(); }, "Tasks that it has."},
    Measure{"groups", level, [](C c) { return c.rollup.groups.get(); }, "Groups in memory at the last flush."}};

constexpr std::array routing{
    Measure{"dropped", total, [](C c) { return c.routing.dropped.get(); }, "Records that a filter was meant to drop."},
    Measure{"failed", total, [](C c) { return c.routing.failed.get(); }, "Records on which a filter failed."},
    Measure{"looped", total, [](C c) { return c.routing.looped.get(); }, "Records that were cut from a loop."},
    Measure{"unused", total, [](C c) { return c.routing.unused.get(); }, "Records that no stream and no output had."}};

constexpr std::array output{
    Measure{"sent", total, [](C c) { return c.output.sent.get(); }, "Records that the destination has taken."},
    Measure{"set_aside", total, [](C c) { return c.output.set_aside.get(); }, "Records that it refused for good."},
    Measure{"dropped", total, [](C c) { return c.output.dropped.get(); }, "Records that a full buffer dropped."},
    Measure{"retries", total, [](C c) { return c.output.retries.get(); }, "Attempts that failed."},
    Measure{"failing", level, [](C c) { return c.output.is_failing.get(); }, "1 if the last attempt failed."},
    Measure{"waiting_bytes", level, [](C c) { return c.output.waiting_bytes.get(); }, "What waits in the buffer."}};
// clang-format on

using share::Profile;
constexpr std::array all{
    Role{"input", &Profile::input, input},    Role{"stream", &Profile::stream, stream},
    Role{"rule", &Profile::rule_name, rule},  Role{"rollup", &Profile::rollup, rollup},
    Role{"routing", &Profile::file, routing}, Role{"output", &Profile::output, output}};

}  // namespace

std::span<const Role> roles() { return all; }

}  // namespace setsuna
