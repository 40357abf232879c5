#include "trailbake/skin/keying.h"

#include "trailbake/skin/spline_weights.h"

namespace trailbake {
namespace {

/// As a file stores them in two bytes, with the same sum.
Vec4 rounded_weights(const Vec4& weights) {
    Vec4 steps = (weights * weight_steps).array().round();
    Eigen::Index largest = 0;
    steps.maxCoeff(&largest);
    steps[largest] += weight_steps - steps.sum();
    return steps / weight_steps;
}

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

void key_chain(Keying& keying, std::size_t first_joint, std::size_t first_key, std::size_t last_key,
               const std::function<Chain(double time)>& at) {
    const std::vector<double>& times = keying.clip.keys;
    constexpr double margin = 1e-4; // Seconds. A key this near to a frame is on it.
    std::vector<Chain> by_link;
    for (const double time : std::span(times).subspan(first_key, last_key + 1 - first_key)) {
        const Chain chain = at(time);
        by_link.resize(chain.size());
        for (std::size_t link = 0; link < chain.size(); ++link) {
            by_link[link].push_back(chain[link]);
        }
    }
    const auto keys_before = [&](std::size_t key) {
        return keying.skin.set.copies_all_keys && key > first_key
                   ? times_within(keying.limb.corners,
                                  {times[key - 1] + margin, times[key] - margin})
                   : std::span<const double>();
    };
    bool is_on_frames = keying.clip.rate > 0;
    for (std::size_t key = first_key; key <= last_key; ++key) {
        is_on_frames = is_on_frames && keys_before(key).empty();
    }
    if (is_on_frames) {
        std::ranges::for_each(by_link, make_steps_uneven);
    }
    for (std::size_t key = first_key; key <= last_key; ++key) {
        for (const double time : keys_before(key)) {
            const Chain between = at(time);
            for (std::size_t link = 0; link < between.size(); ++link) {
                keying.tracks[first_joint + link].push_back({time, between[link]});
            }
        }
        for (std::size_t link = 0; link < by_link.size(); ++link) {
            const Transform& pose = by_link[link][key - first_key];
            JointKeys& track = keying.tracks[first_joint + link];
            if (key == first_key && key > 0) {
                track.push_back({times[key - 1], pose, Mark::required});
            }
            const bool is_end = key == first_key || key == last_key;
            track.push_back({times[key], pose, is_end ? Mark::required : Mark::smooth});
        }
    }
}

void add_influences(Mesh& mesh, const Skin& skin, std::size_t first_joint) {
    for (const std::size_t index : skin.mesh.row_of_vertex) {
        const RowWeights row =
            row_weights(skin.mesh.places[index], skin.plan.deformers, is_linear(skin.set));
        Influence& influence =
            mesh.influences.emplace_back(Influence{.weights = rounded_weights(row.weights)});
        for (int point = 0; point < 4; ++point) {
            influence.joints[point] = static_cast<std::uint16_t>(
                influence.weights[point] > 0 ? first_joint + row.first + point : 0);
        }
    }
}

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
