#pragma once

#include <memory>

#include "alert_key.hpp"
#include "announcer.hpp"
#include "key_states.hpp"
#include "questions.hpp"
#include "setsuna/base/letters.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {

/// The parts of a rule. They outlive its watch.
struct WatchContext {
  const AlertSettings& alert;
  RuleContext rule;
  Questions& questions;
  AlertKey& key;
  Announcer& announcer;
};

enum class Verdict { match, trigger_miss, query_miss };

/// Decides when a rule has an event. Its members are those of Rule, which says when they are
/// called.
class Watch {
 public:
  explicit Watch(const WatchContext& context) : context_(context) {}
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  virtual ~Watch() = default;

  virtual void prepare() { context_.key.prepare(); }
  virtual void start() {}

  /// If not, it needs neither misses nor waking.
  [[nodiscard]] virtual bool keeps_state() const { return true; }
  virtual void observe(Row record, Verdict verdict) = 0;

  [[nodiscard]] virtual Instant due() const { return Instant::max(); }
  virtual void wake() {}
  virtual void follow_step(Duration /*step*/) {}
  virtual void save_counts() {}
  virtual void list_keys(KeyLister& /*lister*/) const {}

 protected:
  [[nodiscard]] const WatchContext& context() const { return context_; }
  [[nodiscard]] const Pace& pace() const { return context_.rule.pace; }
  [[nodiscard]] Instant now() const { return context_.rule.stream.now(); }
  /// Whether the queries see less than they would have without the last restart.
  [[nodiscard]] bool is_refilling() const {
    return now() < pace().started + context_.questions.look_back();
  }
  /// Whose notes the alarms are. A rule may change in other ways, and keep its state.
  [[nodiscard]] std::string owner(std::string_view kind) const {
    return upper_case(fmt::format("alarms {} {} {}", kind,
                                  quote(context_.announcer.rule_name(), '"'),
                                  join(context_.alert.per, ",")));
  }

 private:
  WatchContext context_;
};

/// Each match is an event.
std::unique_ptr<Watch> make_plain_watch(const WatchContext& context);
/// `--on-change`, `--for` or `--cooldown`.
std::unique_ptr<Watch> make_record_watch(const WatchContext& context);
/// `--every`.
std::unique_ptr<Watch> make_timer_watch(const WatchContext& context);
/// `--absent`. Throws Error if the expected keys cannot be read.
std::unique_ptr<Watch> make_absence_watch(const WatchContext& context);

}  // namespace setsuna
