#include "log_api.hpp"

#include "parameters.hpp"
#include "setsuna/base/json_document.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

using archive::Listing;
using archive::Search;

constexpr int64_t usual_page_size = 50;
constexpr int64_t largest_page_size = 10'000;
constexpr int64_t most_histogram_steps = 1000;

/// An empty one asks for nothing, and so does a 0.
Search search_of(const Form& form) {
  Search search{.start = number_parameter(form, "logTimeStart", 0, INT64_MAX),
                .keyword = std::string(parameter(form, "keyword"))};
  if (const int64_t end = number_parameter(form, "logTimeEnd", 0, INT64_MAX)) search.end = end;
  for (const archive::ColumnKind& kind : archive::columns) {
    const std::string_view text = parameter(form, kind.key);
    if (kind.is_filter && kind.column != archive::level && !text.empty())
      search.equal[kind.column] = text;
  }
  if (const int64_t level = number_parameter(form, "level", INT32_MIN, INT32_MAX))
    search.equal[archive::level] = std::to_string(level);
  return search;
}

Json list(const LogRequest& request, const Listing& listing) {
  return request.archives.list(listing, search_of(request.form), request.now, request.stop);
}

std::string data_for(const LogRequest& request, std::string_view action) {
  if (request.archives.empty()) throw Error("there is no output of the type archive");
  if (action == "log/list") {
    if (parameter(request.form, "appId").empty()) throw Error("appId null");
    return request.page(archive::Slice().longest_text);
  }
  for (const Listing& listing : archive::listings()) {
    if (action == fmt::format("{}/list", archive::columns[listing.column].key))
      return text_of(list(request, listing));
  }
  throw Error("unknown action: {}", excerpt(action));
}

}  // namespace

std::string in_envelope(std::string_view data) {
  return fmt::format(R"({{"success":true,"code":0,"message":"success","data":{}}})", data);
}

std::string LogRequest::answer(std::string_view action) const {
  try {
    return in_envelope(data_for(*this, action));
  } catch (const Error& error) {
    return text_of(
        {{"success", false}, {"code", -1}, {"message", error.what()}, {"data", nullptr}});
  }
}

std::string LogRequest::page(size_t longest_text) const {
  const int64_t asked = number_parameter(form, "pageSize", 0, largest_page_size);
  const int64_t size = asked != 0 ? asked : usual_page_size;
  const int64_t number = std::max<int64_t>(number_parameter(form, "pageIndex", 0, INT32_MAX), 1);
  const archive::Slice slice{static_cast<size_t>((number - 1) * size), static_cast<size_t>(size),
                             longest_text};
  const archive::Page page = archives.search(search_of(form), slice, now, stop);
  std::string out = fmt::format(R"({{"total":{},"list":[)", page.total);
  for (const archive::Page::Row& row : page.rows)
    out.append(out.ends_with('[') ? "" : ",").append(row.json);
  return out += "]}";
}

std::string LogRequest::histogram() const {
  const Search search = search_of(form);
  const int64_t step = number_parameter(form, "step", 1, INT64_MAX);
  if (step == 0 || (search.end - search.start) / step > most_histogram_steps)
    throw Error("a histogram has up to {} steps", most_histogram_steps);
  return text_of({{"steps", archives.count(search, step, now, stop)}});
}

std::string LogRequest::lists() const {
  Json all{{"has_archive", !archives.empty()}};
  for (const Listing& listing : archive::listings())
    all["lists"][std::string(archive::columns[listing.column].key)] = list(*this, listing);
  return text_of(all);
}

}  // namespace setsuna
