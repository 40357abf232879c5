#include "trailbake/playback/skinned.h"

#include "trailbake/playback/decode.h"

#include <map>

namespace trailbake {
namespace {

struct JointError {
    std::span<const Vec3> points;
    double reach = 0; ///< Of the farthest point.

    double operator()(const Transform& from, const Transform& to, double fraction,
                      const Transform& actual) const {
        const Vec4 turn = on_side_of(from.rotation, to.rotation).coeffs() - from.rotation.coeffs();
        const Quat rotation((from.rotation.coeffs() + turn * fraction).normalized());
        const Vec3 scale = mix(from.scale, to.scale, fraction);
        const Vec3 shift = mix(from.translation, to.translation, fraction) - actual.translation;
        double worst = 0;
        for (const Vec3& point : points) {
            const Vec3 miss = point.isZero(0)
                                  ? shift
                                  : Vec3(shift + rotation * point.cwiseProduct(scale) -
                                         actual.rotation * point.cwiseProduct(actual.scale));
            worst = std::max(worst, miss.squaredNorm());
        }
        // Over a turn of a radians, slerp is at most a^3 / 249 from the nlerp measured above.
        const double angle = 2 * turn.norm();
        return std::sqrt(worst) + reach * scale.cwiseAbs().maxCoeff() * angle * angle * angle / 240;
    }
};

Transform narrow_key(const Transform& key) {
    const auto round = [](double value) -> double { return narrow(value); };
    return {key.translation.unaryExpr(round), Quat(key.rotation.coeffs().unaryExpr(round)),
            key.scale.unaryExpr(round)};
}

} // namespace

JointKeys thin_joint(const JointKeys& keys, std::span<const Vec3> points, double tolerance) {
    return choose_keys(keys, tolerance, JointError{points, largest_of(points, &Vec3::norm)});
}

JointKeys without_holds(const JointKeys& keys) {
    const auto holds = [](const Transform& from, const Transform& to) {
        constexpr double noise = 3e-6; // Of floats, after a chain of joints.
        return distance(from.translation, to.translation) + distance(from.scale, to.scale) +
                   (on_side_of(from.rotation, to.rotation).coeffs() - from.rotation.coeffs())
                       .norm() <
               noise;
    };
    JointKeys kept;
    const auto keep = [&](Probe<Transform> key) {
        const Quat side = kept.empty() ? Quat::Identity() : kept.back().value.rotation;
        key.value.rotation = on_side_of(side, key.value.rotation);
        kept.push_back(key);
    };
    // A run of like keys needs its two ends, and at either end of the track only the inner one.
    for (std::size_t first = 0, end = 0; first < keys.size(); first = end) {
        while (++end < keys.size() && holds(keys[first].value, keys[end].value)) {
        }
        if (first > 0) {
            keep(keys[first]);
        }
        if (first == 0 || (end > first + 1 && end < keys.size())) {
            keep(keys[end - 1]);
        }
    }
    return kept;
}

void add_track(Animation& animation, const JointKeys& keys) {
    JointTrack& track = animation.tracks.emplace_back(JointTrack{{}, animation.keys.size()});
    for (const Probe<Transform>& key : keys) {
        track.times.push_back(narrow(key.time));
        animation.keys.push_back(narrow_key(key.value));
    }
}

void hold_still(Animation& animation, std::span<const Span> holds) {
    if (holds.empty()) {
        return;
    }
    Animation held{animation.name, animation.duration};
    for (std::size_t joint = 0; joint < animation.tracks.size(); ++joint) {
        std::map<double, double> shown; // For each new key, the time whose pose it has.
        for (const double time : animation.tracks[joint].times) {
            shown[time] = time;
        }
        for (const Span& hold : holds) {
            const double from = narrow(hold.from);
            shown.erase(shown.lower_bound(from - step_margin / 2),
                        shown.upper_bound(hold.to + step_margin));
            shown[from] = shown[narrow(hold.to - 2 * step_margin)] = from;
            shown[narrow(hold.to)] = hold.to;
        }
        JointKeys keys;
        for (const auto& key : shown) {
            keys.push_back({key.first, decode_joint(animation, joint, key.second)});
        }
        add_track(held, without_holds(keys));
    }
    animation = std::move(held);
}

} // namespace trailbake
