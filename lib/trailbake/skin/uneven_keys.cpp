#include "trailbake/skin/keying.h"

namespace trailbake {
namespace {

/// Metres or radians. A key that is nearer than this to the middle of its neighbours may go.
constexpr double unnoticed_loss = 0.005;

/// To Godot, speeds are the same within 1 mm/s. They are also the same within 1% if they are of a
/// rotation, or their directions are within this cosine. Both gaps have a margin.
constexpr double least_gap = 1e-4;
constexpr double least_share = 0.013;
constexpr double same_direction = 0.98;

/// `after`, moved along its step from `key` if that step is as long as the one from `before`.
template <class Vector>
Vector uneven(const Vector& before, const Vector& key, const Vector& after, bool by_share) {
    const double early = (key - before).norm();
    const double late = (after - key).norm();
    const double gap = by_share ? std::max(least_share * early, least_gap) : least_gap;
    if (std::abs(late - early) >= gap) {
        return after;
    }
    return key + (after - key) * ((by_share && late > early ? early + gap : early - gap) / late);
}

} // namespace

void make_steps_uneven(std::span<Transform> keys) {
    for (std::size_t index = 1; index + 2 < keys.size(); ++index) {
        const Transform& before = keys[index - 1];
        const Transform& key = keys[index];
        Transform& after = keys[index + 1];
        for (Vec3 Transform::*part : {&Transform::translation, &Transform::scale}) {
            if (distance(key.*part, mix(before.*part, after.*part, 0.5)) > unnoticed_loss) {
                const double cosine = (key.*part - before.*part)
                                          .normalized()
                                          .dot((after.*part - key.*part).normalized());
                after.*part = uneven(before.*part, key.*part, after.*part, cosine > same_direction);
            }
        }
        // A small difference between quaternions is half the angle between them.
        const Vec4 from = on_side_of(key.rotation, before.rotation).coeffs();
        const Vec4 to = on_side_of(key.rotation, after.rotation).coeffs();
        if (2 * ((from + to).normalized() - key.rotation.coeffs()).norm() > unnoticed_loss) {
            after.rotation = Quat(uneven(from, key.rotation.coeffs(), to, true).normalized());
        }
    }
}

} // namespace trailbake
