#pragma once

#include <stdexcept>
#include <string>

namespace trailbake {

/// Bad input. The message names the file or option, the value, and what to do.
struct Error : std::runtime_error {
    explicit Error(const std::string& message, std::string at = "")
        : std::runtime_error(message), place(std::move(at)) {}

    /// The value at fault in a JSON file, such as "bakes[2].lifetime", until its line is known.
    std::string place;
};

} // namespace trailbake
