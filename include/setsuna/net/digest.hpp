#pragma once

#include <string>
#include <string_view>

/// All in lower-case hexadecimal.
namespace setsuna {

std::string sha256(std::string_view bytes);

/// By which either end of a Forward connection shows that it has the shared key.
std::string forward_proof(std::string_view salt, std::string_view host, std::string_view nonce,
                          std::string_view shared_key);

/// It takes the same time wherever they differ.
bool is_same_secret(std::string_view a, std::string_view b);

}  // namespace setsuna
