#include "trailbake/import/scene.h"

#include <array>

namespace trailbake {

void set_unit(Scene& scene, double metres_per_unit) {
    scene.rig.to_world.prescale(metres_per_unit / scene.metres_per_unit);
    scene.metres_per_unit = metres_per_unit;
}

double guess_frame_rate(const std::vector<double>& times) {
    constexpr double ntsc = 1000.0 / 1001;
    constexpr std::array rates{30.0, 24.0,  25.0,  60.0,      50.0,      48.0,     120.0,
                               90.0, 240.0, 100.0, 30 * ntsc, 24 * ntsc, 60 * ntsc};
    const auto lie_on = [&](double rate, double rounding) {
        return std::ranges::all_of(times, [&](double time) {
            constexpr double float_share = 2e-7;
            return std::abs(time - std::round(time * rate) / rate) <= rounding + float_share * time;
        });
    };
    // Times that were rounded to 10 ms all lie on 100 Hz, but leave frames of it out.
    const double frames = times.empty() ? 0 : (times.back() - times.front()) * 100;
    const bool skips_frames = frames > static_cast<double>(times.size());
    // Seconds: of a float, and of text with 4, 3 and 2 decimals.
    for (const double rounding : {1e-6, 5.1e-5, 5.1e-4, 5.01e-3}) {
        for (const double rate : rates) {
            const bool says_nothing = rounding * rate > 0.35 || (rate == 100 && skips_frames);
            if (!says_nothing && lie_on(rate, rounding)) {
                return rate;
            }
        }
    }
    return lie_on(100, 1e-6) ? 100 : rates.front();
}

} // namespace trailbake
