#pragma once

#include "intake.hpp"
#include "setsuna/formats/text_parser.hpp"
#include "setsuna/net/udp_server.hpp"

namespace setsuna {

/// Reads messages that each hold whole records, and hands those over at each pause.
class MessageReader : public DatagramReader {
 public:
  /// `origin` says where they come from.
  MessageReader(FormatSettings settings, Intake& intake, std::string origin)
      : intake_(intake), origin_(std::move(origin)), parser_(with_rejection(std::move(settings))) {}

  void pause(int64_t lost) override {
    for (Batch& batch : parser_.take()) deliver(std::move(batch));
    intake_.count_lost(lost, origin_);
  }

 protected:
  void parse(std::string_view text) { parser_.add(text, 0, wall_time()); }
  virtual void deliver(Batch batch) { intake_.accept(std::move(batch)); }
  [[nodiscard]] Intake& intake() const { return intake_; }

 private:
  FormatSettings with_rejection(FormatSettings settings) {
    settings.on_bad_record = [this](int64_t /*line*/, std::string_view text,
                                    std::string_view cause) {
      intake_.reject("", origin_, text, cause);
    };
    return settings;
  }

  Intake& intake_;
  std::string origin_;
  TextParser parser_;
};

}  // namespace setsuna
