#pragma once

#include "trailbake/core/error.h"
#include "trailbake/core/limits.h"

#include <fmt/format.h>

#include <string_view>
#include <utility>

namespace trailbake {

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw Error(fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// Runs `work`, and puts `place` (a file, clip or option) in front of any Error it throws.
template <class Work>
decltype(auto) within(std::string_view place, Work&& work, std::string_view value = "") {
    try {
        return work();
    } catch (const Error& error) {
        if (place.empty()) {
            throw;
        }
        throw Error(fmt::format("{}: {}", place, error.what()),
                    error.place.empty() ? std::string(value) : error.place);
    }
}

/// The same for a place in a JSON file, which the Error also carries, unless it has one already.
template <class Work>
decltype(auto) within_value(const std::string& place, Work&& work) {
    return within(place, work, place);
}

template <class... Arguments>
[[noreturn]] void fail_at(const std::string& place, fmt::format_string<Arguments...> format,
                          Arguments&&... arguments) {
    throw Error(place + ": " + fmt::format(format, std::forward<Arguments>(arguments)...), place);
}

} // namespace trailbake
