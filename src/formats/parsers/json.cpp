#include <absl/cleanup/cleanup.h>

#include "json_object.hpp"
#include "json_shape.hpp"
#include "parser.hpp"
#include "setsuna/base/spare_room.hpp"
#include "text_cursor.hpp"

namespace setsuna {
namespace {

/// Objects: one to a line, spread over lines, or in an array. A damaged one costs only itself.
class JsonParser final : public Parser {
 public:
  void parse(const Line& line, Records& records) override {
    const std::string_view text = trim(line.text);
    const bool looks_whole = text.starts_with('{') && text.ends_with('}');
    if (depth_ > 0 && line.text.starts_with('{') && (looks_whole || !expects_value()))
      reject_open(records);
    if (depth_ == 0 && looks_whole && take_whole_line(line, text, records)) return;

    for (TextCursor rest(text); !rest.at_end();) {
      if (depth_ == 0 && !start_object(rest, line, records)) return;
      if (!extend_object(rest)) return reject_open(records);
      if (depth_ == 0) take_object(records);
    }
    if (depth_ > 0) open_ += '\n';
  }

  void parse_whole(const Line& line, Records& records) override {
    parse(line, records);
    end(Format::Ending::complete, records);
  }

  [[nodiscard]] size_t held_bytes() const override { return open_.size(); }

  void end(Format::Ending /*ending*/, Records& records) override {
    if (depth_ > 0) reject_open(records);
  }

 private:
  /// The usual case. If it fails, the line may still be several objects.
  bool take_whole_line(const Line& line, std::string_view text, Records& records) {
    try {
      if (!shape_.read(text, records)) {
        records.drop_record();
        read_json_object(text, line.readable_after, records);
        if (misfits_++ % misfits_per_lesson == 0) shape_.learn(text);
      }
    } catch (const Error&) {
      records.drop_record();
      return false;
    }
    records.end_object(line);
    return true;
  }

  /// Passes what stands between objects. Returns whether one starts.
  bool start_object(TextCursor& rest, const Line& line, Records& records) {
    rest.take_while([](char c) { return is_blank(c) || c == '[' || c == ',' || c == ']'; });
    if (rest.rest().starts_with('{')) {
      open_line_ = line.number;
      return true;
    }
    if (!rest.at_end()) records.reject(line, "it is not a JSON object");
    return false;
  }

  /// Takes what the line has of the object. Returns false if that cannot be JSON.
  bool extend_object(TextCursor& rest) {
    const std::string_view start = rest.rest();
    bool sound = true;
    do {
      rest.take_while([](char c) { return c != '"' && c != '{' && c != '}'; });
      if (rest.skip("{")) {
        ++depth_;
      } else if (rest.skip("}")) {
        --depth_;
      } else {
        sound = rest.at_end() || rest.quoted();
      }
    } while (sound && depth_ > 0 && !rest.at_end());
    open_ += sound ? rest.taken_since(start) : start;
    return sound && open_.size() <= max_record_bytes;
  }

  [[nodiscard]] bool expects_value() const {
    return std::string_view("[,:").find(trim(open_).back()) != std::string_view::npos;
  }

  void take_object(Records& records) {
    const absl::Cleanup end = [this] { forget_open(); };
    const Line object{open_, open_line_};
    try {
      read_json_object(open_, 0, records);
    } catch (const Error& error) {
      return records.reject(object, error.what());
    }
    records.end_object(object);
  }

  void reject_open(Records& records) {
    const absl::Cleanup end = [this] { forget_open(); };
    records.reject({open_, open_line_}, open_.size() > max_record_bytes
                                            ? "the object is longer than the limit of 16 MiB"
                                            : "the object is cut short");
  }

  void forget_open() {
    depth_ = 0;
    give_back_spare_room(open_.erase());
  }

  /// Learning costs more than parsing, so lines of many shapes must not cause much of it.
  static constexpr int64_t misfits_per_lesson = 64;
  JsonShape shape_;
  int64_t misfits_ = 0;

  /// The object that has begun, where it began, and how many braces are open.
  std::string open_;
  int64_t open_line_ = 0;
  int64_t depth_ = 0;
};

}  // namespace

std::unique_ptr<Parser> make_json_parser(const FormatSettings& /*settings*/) {
  return std::make_unique<JsonParser>();
}

}  // namespace setsuna
