#pragma once

#include <span>
#include <string>

namespace trailbake {

/// The log odds that a clip with these names is an attack. 0 if they say nothing.
double attack_prior(std::span<const std::string> names);

} // namespace trailbake
