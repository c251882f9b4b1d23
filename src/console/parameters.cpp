#include "parameters.hpp"

#include <absl/strings/str_replace.h>

#include "setsuna/base/option.hpp"
#include "setsuna/base/text.hpp"

namespace setsuna {
namespace {

/// `curl -d` sends SQL as it was typed. A form that has been encoded has no space, so one that has
/// means its `+` and its `%`, but for those escapes that a person would have written.
std::string encoded(std::string_view form) {
  if (form.find(' ') == std::string_view::npos) return std::string(form);
  return absl::StrReplaceAll(std::string(form), {{"%25", "%25"},
                                                 {"%26", "%26"},
                                                 {"%2B", "%2B"},
                                                 {"%2b", "%2B"},
                                                 {"%", "%25"},
                                                 {"+", "%2B"},
                                                 {"&&", "%26%26"}});
}

}  // namespace

Form read_parameters(const HttpRequest& request, std::string_view body) {
  Form form;
  read_form(request.query, form);
  lower_ascii(request.content_type).starts_with("multipart/")
      ? read_multipart(request.content_type, body, form)
      : read_form(encoded(trim(body)), form);
  return form;
}

const std::string* find_parameter(const Form& form, std::string_view name) {
  const auto found = std::ranges::find(form, name, &Form::value_type::first);
  return found != form.end() ? &found->second : nullptr;
}

std::string_view parameter(const Form& form, std::string_view name) {
  const std::string* found = find_parameter(form, name);
  return found != nullptr ? *found : std::string_view();
}

int64_t number_parameter(const Form& form, std::string_view name, int64_t least, int64_t most) {
  const std::string_view text = parameter(form, name);
  return text.empty() ? 0 : at_place(name, [&] { return parse_integer(text, least, most); });
}

}  // namespace setsuna
