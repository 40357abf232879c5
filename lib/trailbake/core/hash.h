#pragma once

#include <string>
#include <string_view>

namespace trailbake {

/// 128 bits as hexadecimal. It detects change, and is no defence against forgery.
std::string content_hash(std::string_view bytes);

} // namespace trailbake
