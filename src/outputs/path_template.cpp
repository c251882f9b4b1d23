#include "path_template.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_replace.h>
#include <simdjson.h>

#include "setsuna/base/hash.hpp"

namespace setsuna {
namespace {

/// A name has 255 bytes, and the template needs some.
constexpr size_t longest_tag = 100;

/// Tags that had to be changed differ by a hash.
std::string as_name(const std::string& tag) {
  std::string name = tag.substr(0, longest_tag);
  const bool is_utf8 = simdjson::validate_utf8(name);
  std::ranges::replace_if(
      name,
      [&](unsigned char c) { return c < ' ' || c == '/' || c == '\\' || (c > '~' && !is_utf8); },
      '_');
  if (name.starts_with('.')) name[0] = '_';
  return name == tag && !name.empty() ? name
                                      : fmt::format("{}_{:08x}", name, stable_hash(tag) >> 32U);
}

}  // namespace

PathTemplate::PathTemplate(std::string text, absl::TimeZone zone)
    : text_(std::move(text)), zone_(zone) {
  if (fill("", {}).find("${") != std::string::npos)
    throw Error("path: the only placeholders are ${{tag}} and those of strftime, such as %Y");
}

std::string PathTemplate::fill(const std::string& tag, std::chrono::sys_seconds time) const {
  return absl::StrReplaceAll(absl::FormatTime(text_, absl::FromChrono(time), zone_),
                             {{"${tag}", as_name(tag)}});
}

std::map<std::string, std::string> PathTemplate::sort(const Parcel& parcel,
                                                      RecordText& text) const {
  using Place = std::pair<std::string_view, int64_t>;
  const bool has_time = text_.find('%') != std::string::npos;
  std::map<std::string, std::string> by_path;
  absl::flat_hash_map<Place, std::string*> known;
  const Batch* last_batch = nullptr;
  std::chrono::sys_seconds last_time;
  std::string* lines = nullptr;
  parcel.for_each([&](const Batch& batch, const Record& record) {
    const auto time = std::chrono::floor<std::chrono::seconds>(
        has_time ? batch.event_time(record.index) : EventTime());
    if (&batch != last_batch || time != last_time) {
      std::string*& found = known[Place(batch.tag, time.time_since_epoch().count())];
      if (found == nullptr) found = &by_path[fill(batch.tag, time)];
      std::tie(last_batch, last_time, lines) = std::tuple(&batch, time, found);
    }
    text.append(*lines, batch, record);
  });
  return by_path;
}

}  // namespace setsuna
