#pragma once

#include <string>
#include <string_view>

namespace trailbake {

/// Old exporters write names in the system's code page. Text that is not UTF-8 is read as Latin-1,
/// which keeps different names different and lets them into JSON.
std::string as_utf8(std::string_view text);

} // namespace trailbake
