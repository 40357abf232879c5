#pragma once

#include <string>

namespace trailbake {

/// page.html with its script bundled in, or nothing in a build that has no HTML preview.
/// page.cmake generates the definition.
std::string page_template();

} // namespace trailbake
