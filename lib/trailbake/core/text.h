#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace trailbake {

/// ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);

std::string_view trim(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);

/// The trimmed pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(std::span<const std::string> pieces, std::string_view separator = ", ");

/// Empty unless the whole text is one finite number. Ignores the locale.
std::optional<double> to_number(std::string_view text);

/// The shortest text that reads back as the same float.
std::string format_number(double value);

/// `*` matches any run of bytes and `?` any one character.
bool matches_glob(std::string_view pattern, std::string_view text);
bool is_glob(std::string_view pattern);

/// Up to `count` of `names`, the most like `wanted` first, each in quotes: for error messages.
std::string nearest_names(std::string_view wanted, std::span<const std::string> names,
                          std::size_t count = 5);

std::string to_base64(std::string_view bytes);

} // namespace trailbake
