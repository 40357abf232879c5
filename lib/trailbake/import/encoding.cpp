#include "trailbake/import/encoding.h"

#include <bit>

namespace trailbake {
namespace {

/// The bytes in the first character; 0 if it is not well formed by table 3-7 of Unicode.
std::size_t character_size(std::string_view text) {
    const auto byte = [&](std::size_t index) { return static_cast<unsigned char>(text[index]); };
    const unsigned char lead = byte(0);
    if (lead < 0x80) {
        return 1;
    }
    const auto size = static_cast<std::size_t>(std::countl_one(lead));
    if (lead < 0xC2 || lead > 0xF4 || size > text.size()) {
        return 0;
    }
    for (std::size_t index = 1; index < size; ++index) {
        if (std::countl_one(byte(index)) != 1) {
            return 0;
        }
    }
    const bool out_of_range = byte(1) < 0xA0 ? lead == 0xE0 : lead == 0xED;
    return out_of_range || lead == (byte(1) < 0x90 ? 0xF0 : 0xF4) ? 0 : size;
}

} // namespace

std::string as_utf8(std::string_view text) {
    std::string_view rest = text;
    while (!rest.empty() && character_size(rest) > 0) {
        rest.remove_prefix(character_size(rest));
    }
    if (rest.empty()) {
        return std::string(text);
    }
    std::string converted;
    for (const char letter : text) {
        const auto code = static_cast<unsigned char>(letter);
        if (code >= 0x80) {
            converted += static_cast<char>(0xC0U | (code >> 6U));
        }
        converted += code < 0x80 ? letter : static_cast<char>(code & 0xBFU);
    }
    return converted;
}

} // namespace trailbake
