#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"

#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <algorithm>

namespace trailbake {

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
