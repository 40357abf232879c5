#include "trailbake/core/text.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/math.h"

#include <fast_float/fast_float.h>
#include <fmt/ranges.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <set>

namespace trailbake {
namespace {

/// Levenshtein distance from `wanted` to `name`, where text around the match costs little, so
/// that "hand" is near "mixamorig:RightHand".
std::size_t unlikeness(std::string_view wanted, std::string_view name) {
    constexpr std::size_t edit = 16;
    std::vector<std::size_t> row = tabulate(name.size() + 1, std::identity());
    for (const char letter : wanted) {
        std::size_t diagonal = std::exchange(row[0], row[0] + edit);
        for (std::size_t column = 1; column < row.size(); ++column) {
            const std::size_t replaced = diagonal + (letter == name[column - 1] ? 0 : edit);
            diagonal = row[column];
            row[column] = std::min({replaced, row[column] + edit, row[column - 1] + edit});
        }
    }
    std::size_t best = row.back();
    for (std::size_t column = 0; column < row.size(); ++column) {
        best = std::min(best, row[column] + name.size() - column);
    }
    return best;
}

bool continues_character(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

/// PowerShell takes U+2018 to U+201E for quotes.
bool has_curly_quote(std::string_view text) {
    return std::ranges::any_of(std::string_view("\x98\x99\x9A\x9B\x9C\x9D\x9E"), [&](char last) {
        return text.find(std::string{'\xE2', '\x80', last}) != text.npos;
    });
}

/// Double quotes are the only ones that cmd knows, but each shell expands something within them.
bool fits_double_quotes(std::string_view text) {
    return text.find_first_of("$`\\\"!") == std::string_view::npos;
}

std::string shell_word(std::string_view text) {
    constexpr std::string_view plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/";
    if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos) {
        return std::string(text);
    }
    if (fits_double_quotes(text)) {
        return fmt::format("\"{}\"", text);
    }
    std::string word(text);
    replace_all(word, "'",
                R"('"'"')"); // After the usual '\'' PowerShell would see the rest unquoted.
    return fmt::format("'{}'", word);
}

} // namespace

std::string format_flag(std::string_view name, std::string_view value) {
    const bool like_flag = value.starts_with('-') && !to_number(split(value, ',').front());
    return fmt::format("--{}{}{}", name, like_flag ? '=' : ' ', shell_word(value));
}

bool pastes_safely(std::string_view value) {
    const auto is_control = [](unsigned char letter) { return letter < ' ' || letter == 0x7F; };
    const char* open_to_cmd = fits_double_quotes(value) ? "%" : "%&|<>^";
    return std::ranges::none_of(value, is_control) && !has_curly_quote(value) &&
           value.find_first_of(open_to_cmd) == std::string_view::npos;
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') {
            letter = static_cast<char>(letter - 'A' + 'a');
        }
    }
    return lower;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blank = " \t\r\n";
    const std::size_t first = text.find_first_not_of(blank);
    if (first == std::string_view::npos) {
        return {};
    }
    return text.substr(first, text.find_last_not_of(blank) - first + 1);
}

std::string_view without_byte_order_mark(std::string_view text) {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
        text.replace(at, from.size(), to);
    }
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (;;) {
        const std::size_t end = text.find(separator);
        pieces.push_back(trim(text.substr(0, end)));
        if (end == std::string_view::npos) {
            return pieces;
        }
        text.remove_prefix(end + 1);
    }
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
    return fmt::format("{}", fmt::join(pieces.begin(), pieces.end(), separator));
}

std::vector<std::string> distinct(std::vector<std::string> texts) {
    std::set<std::string> seen;
    std::erase_if(texts, [&](const std::string& text) { return !seen.insert(text).second; });
    return texts;
}

std::optional<double> to_number(std::string_view text) {
    text = trim(text);
    if (text.starts_with('+') && !text.starts_with("+-")) {
        text.remove_prefix(1);
    }
    double value = 0;
    const char* const end = text.data() + text.size();
    const auto result = fast_float::from_chars(text.data(), end, value);
    if (result.ec != std::errc() || result.ptr != end || !std::isfinite(value)) {
        return std::nullopt;
    }
    return value;
}

std::string format_number(double value) {
    return fmt::to_string(narrow(value));
}

bool matches_glob(std::string_view pattern, std::string_view text) {
    std::size_t in_pattern = 0;
    std::size_t in_text = 0;
    // Only the last star is ever retried, which keeps the work quadratic at worst.
    std::optional<std::size_t> after_star;
    std::size_t retry = 0;
    while (in_text < text.size()) {
        const bool more = in_pattern < pattern.size();
        if (more && pattern[in_pattern] == '*') {
            after_star = ++in_pattern;
            retry = in_text;
        } else if (more && pattern[in_pattern] == '?') {
            ++in_pattern;
            do {
                ++in_text;
            } while (in_text < text.size() && continues_character(text[in_text]));
        } else if (more && pattern[in_pattern] == text[in_text]) {
            ++in_pattern;
            ++in_text;
        } else if (after_star) {
            in_pattern = *after_star;
            in_text = ++retry;
        } else {
            return false;
        }
    }
    return pattern.find_first_not_of('*', in_pattern) == std::string_view::npos;
}

bool is_glob(std::string_view pattern) {
    return pattern.find_first_of("*?") != std::string_view::npos;
}

std::string nearest_names(std::string_view wanted, std::span<const std::string> names,
                          std::size_t count) {
    const std::string lower = lower_case(wanted);
    auto ranked = tabulate(names.size(), [&](std::size_t index) {
        return std::pair(unlikeness(lower, lower_case(names[index])), index);
    });
    std::ranges::sort(ranked);
    auto quoted =
        distinct(mapped(ranked, [&](const auto& each) { return "'" + names[each.second] + "'"; }));
    quoted.resize(std::min(count, quoted.size()));
    return join(quoted);
}

std::string to_base64(std::string_view bytes) {
    constexpr std::string_view digits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    text.reserve(bytes.size() / 3 * 4 + 4);
    for (std::size_t start = 0; start < bytes.size(); start += 3) {
        const std::string_view group = bytes.substr(start, 3);
        unsigned bits = 0;
        for (std::size_t index = 0; index < group.size(); ++index) {
            bits |= unsigned{static_cast<unsigned char>(group[index])} << (16 - 8 * index);
        }
        for (std::size_t index = 0; index < 4; ++index) {
            text += index <= group.size() ? digits[(bits >> (18 - 6 * index)) & 63U] : '=';
        }
    }
    return text;
}

std::string plain_name(std::string_view text) {
    constexpr std::string_view safe =
        "-0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    std::string plain(text);
    std::ranges::replace_if(
        plain, [&](char letter) { return safe.find(letter) == safe.npos; }, '_');
    return plain;
}

std::string to_utf8(std::string_view bytes) {
    if (std::ranges::all_of(bytes, [](unsigned char byte) { return byte > 0 && byte < 0x80; })) {
        return std::string(bytes);
    }
    // A name is too short to judge: ICU is sure of UTF-8 only from four letters beyond ASCII, and
    // of a code page only among other words.
    std::string sample;
    for (int copy = 0; copy < 4; ++copy) {
        sample.append(bytes.substr(0, std::size_t{1} << 26U))
            .append(" Model Take Layer Curve Node ");
    }
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
    ucsdet_setText(detector.getAlias(), sample.data(), static_cast<int>(sample.size()), &status);
    const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &status);
    if (match == nullptr) {
        fail("this is not text in any known encoding. Save it as UTF-8");
    }
    std::string text;
    icu::UnicodeString(bytes.data(), static_cast<int>(bytes.size()), ucsdet_getName(match, &status))
        .toUTF8String(text);
    return std::string(without_byte_order_mark(text));
}

} // namespace trailbake
