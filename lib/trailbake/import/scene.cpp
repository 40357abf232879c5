#include "trailbake/import/scene.h"

#include <array>

namespace trailbake {

void set_unit(Scene& scene, double metres_per_unit) {
    scene.rig.to_world.prescale(metres_per_unit / scene.metres_per_unit);
    scene.metres_per_unit = metres_per_unit;
}

Track with_rest_translation(Track track, const Vec3& translation) {
    track.keys_translation = false;
    track.at = [at = std::move(track.at), translation](double time) {
        Transform transform = at(time);
        transform.translation = translation;
        return transform;
    };
    return track;
}

double guess_frame_rate(const std::vector<double>& times) {
    constexpr std::array rates{30.0,  24.0,  25.0, 60.0,  50.0,          48.0,
                               120.0, 100.0, 90.0, 240.0, 30000.0 / 1001};
    constexpr double on_frame = 0.01; // Frames. Key times are floats, or rounded text.
    for (const double rate : rates) {
        if (std::all_of(times.begin(), times.end(), [&](double time) {
                return std::abs(time * rate - std::round(time * rate)) < on_frame;
            })) {
            return rate;
        }
    }
    return rates.front();
}

} // namespace trailbake
