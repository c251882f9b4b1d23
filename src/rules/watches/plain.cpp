#include "watch.hpp"

namespace setsuna {
namespace {

class PlainWatch final : public Watch {
 public:
  using Watch::Watch;

  [[nodiscard]] bool keeps_state() const override { return false; }

  void observe(Row record, Verdict verdict) override {
    if (verdict != Verdict::match) return;
    context().announcer.announce(context().key.of(record), {Event::State::match, 0, record,
                                                            context().questions.rows(record)});
  }
};

}  // namespace

std::unique_ptr<Watch> make_plain_watch(const WatchContext& context) {
  return std::make_unique<PlainWatch>(context);
}

}  // namespace setsuna
