#pragma once

#include <stdexcept>

namespace trailbake {

/// Bad input. The message names the file or option, the value, and what to do.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

} // namespace trailbake
