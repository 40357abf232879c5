#include "trailbake/import/fbx/frame_rate.h"

#include <array>

namespace trailbake::fbx {
namespace {

constexpr double ntsc = 1000.0 / 1001;
constexpr int custom_mode = 14;
/// Frames a second for each TimeMode.
constexpr std::array<double, 19> mode_rates{
    30, 120, 100,  60,        50, 48, 30, 30,        30 * ntsc, 30 * ntsc,
    25, 24,  1000, 24 * ntsc, 0,  96, 72, 60 * ntsc, 120 * ntsc};

} // namespace

double read_frame_rate(const Document& document) {
    const Properties settings = properties_of(document, section_of(document, "GlobalSettings"));
    const std::int64_t mode = settings.integer("TimeMode");
    if (mode == custom_mode) {
        const double custom = settings.real("CustomFrameRate");
        return custom > 0 ? custom : mode_rates.front();
    }
    return mode_rates[static_cast<std::uint64_t>(mode) < mode_rates.size() ? mode : 0];
}

int time_mode_of(double rate) {
    // Never 0 (the default), 7 and 8 (drop-frame), or 18, which older readers lack.
    for (const int mode : {1, 2, 3, 4, 5, 6, 9, 10, 11, 12, 13, 15, 16, 17}) {
        if (std::abs(mode_rates[mode] - rate) < 1e-9) {
            return mode;
        }
    }
    return custom_mode;
}

} // namespace trailbake::fbx
