#pragma once

#include "setsuna/engine/control.hpp"
#include "setsuna/formats/form.hpp"

namespace setsuna {

/// Does one of EasyTotal's actions, such as `task/add`, and gives the reply as JSON. A failure is a
/// reply too.
std::string answer_task_api(std::string_view action, const Form& form, sql::Spelling spelling,
                            Control& control);

}  // namespace setsuna
