#pragma once

#include <memory>
#include <vector>

#include "setsuna/base/counters.hpp"
#include "setsuna/formats/settings.hpp"

namespace setsuna {

/// Reads texts that come one by one, such as fields or datagrams, in a format. Each counts as one
/// line, whatever it holds.
class TextParser {
 public:
  /// Bad texts go to the settings' `on_bad_record`. Throws Error if those are wrong.
  explicit TextParser(const FormatSettings& settings);
  TextParser(const TextParser&) = delete;
  TextParser& operator=(const TextParser&) = delete;
  ~TextParser();

  void add(std::string_view text, int64_t number, Instant now);
  /// The records so far. Their `lines` are the numbers of their texts.
  std::vector<Batch> take();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// Throws Error for a format that would take the first of such texts for its header.
void refuse_header(const FormatSettings& settings);

}  // namespace setsuna
