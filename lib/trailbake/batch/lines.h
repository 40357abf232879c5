#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace trailbake {

/// The line, in a recipe that is valid JSON, of the place that `message` starts with, such as
/// "bakes[2].lifetime". For an unknown key it is the line of that key.
std::optional<std::size_t> line_of_fault(const std::string& recipe, std::string_view message);

} // namespace trailbake
