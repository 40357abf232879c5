#pragma once

#include "trailbake/core/lists.h"

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace trailbake {

/// ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);

std::string_view trim(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);

/// `from` is not empty.
void replace_all(std::string& text, std::string_view from, std::string_view to);

/// The trimmed pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(std::span<const std::string> pieces, std::string_view separator = ", ");

/// Each text once, where it first comes.
std::vector<std::string> distinct(std::vector<std::string> texts);

/// Empty unless the whole text is one finite number. Ignores the locale.
std::optional<double> to_number(std::string_view text);

/// The `name` of each item.
template <class Items>
std::vector<std::string> names_of(const Items& items) {
    return mapped(items, [](const auto& item) { return std::string(item.name); });
}

/// The shortest text that reads back as the same float.
std::string format_number(double value);

/// `*` matches any run of bytes and `?` any one character.
bool matches_glob(std::string_view pattern, std::string_view text);
bool is_glob(std::string_view pattern);

/// Up to `count` of `names`, the most like `wanted` first, each in quotes: for error messages.
std::string nearest_names(std::string_view wanted, std::span<const std::string> names,
                          std::size_t count = 5);

/// Text in whichever encoding ICU finds it to have, without a byte order mark. Spreadsheets, and
/// old exporters, write the system's code page.
std::string to_utf8(std::string_view bytes);

/// "--name value", to be pasted. A POSIX shell always reads the value back as it is. cmd and
/// PowerShell do so too unless it has a character that their double quotes do not protect.
std::string format_flag(std::string_view name, std::string_view value);

/// Whether format_flag's text for this value can be printed, and runs nothing in any of the three.
bool pastes_safely(std::string_view value);

std::string to_base64(std::string_view bytes);

/// With '_' for all but ASCII letters, digits and '-': safe as any node's or file's name.
std::string plain_name(std::string_view text);

} // namespace trailbake
