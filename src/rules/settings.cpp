#include "setsuna/rules/settings.hpp"

#include "setsuna/base/error.hpp"

namespace setsuna {
namespace {

void check_every(const Condition& condition, const AlertSettings& alert) {
  if (alert.absent) throw Error("--every and --absent are two ways to watch a stream; choose one");
  if (!condition.triggers.empty() || !alert.where.empty()) {
    throw Error(
        "--every tests no records, so {} has no meaning\n  put the test in the query's WHERE",
        alert.where.empty() ? "-trigger" : "--where");
  }
  if (condition.queries.size() != 1)
    throw Error("--every needs exactly one -query or -easyquery, whose rows are the matches");
}

void check_absent(const AlertSettings& alert) {
  if (alert.hold_for)
    throw Error("--for has no meaning with --absent\n  give --absent the whole time to wait");
  if (alert.forget && alert.forget <= alert.absent)
    throw Error("--forget must be longer than --absent, or a key would go before it could fire");
}

}  // namespace

void check_combination(const Condition& condition, const AlertSettings& alert) {
  if (alert.every) check_every(condition, alert);
  if (alert.absent) check_absent(alert);
  if ((alert.expect || alert.forget) && (!alert.absent || alert.per.empty())) {
    throw Error("{} is for the keys of a rule that has both --absent and --per",
                alert.expect ? "--expect" : "--forget");
  }
}

}  // namespace setsuna
