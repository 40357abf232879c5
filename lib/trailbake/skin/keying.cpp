#include "trailbake/skin/keying.h"

namespace trailbake {
namespace {

double knot_place(std::ptrdiff_t knot, std::size_t deformers) {
    return saturate(static_cast<double>(knot - 3) / static_cast<double>(deformers - 3));
}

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

// By de Boor's recurrence.
RowWeights row_weights(const Skin& skin, double place) {
    const std::size_t deformers = skin.deformers;
    if (is_linear(skin.set)) {
        const double at = place * static_cast<double>(deformers - 1);
        const std::size_t first = std::min(static_cast<std::size_t>(at), deformers - 4);
        const Vec4 aside = Vec4(0, 1, 2, 3).array() + (static_cast<double>(first) - at);
        return {first, (1 - aside.array().abs()).max(0)};
    }
    const auto spans = static_cast<double>(deformers - 3);
    RowWeights row{static_cast<std::size_t>(std::min(place * spans, spans - 1))};
    const auto knot = static_cast<std::ptrdiff_t>(row.first) + 3;
    for (int order = 1; order <= 3; ++order) {
        double carried = 0;
        for (int point = 0; point < order; ++point) {
            const double from = knot_place(knot + 1 + point - order, deformers);
            const double to = knot_place(knot + 1 + point, deformers);
            const double passed = row.weights[point] * (place - from) / (to - from);
            row.weights[point] += carried - passed;
            carried = passed;
        }
        row.weights[order] = carried;
    }
    return row;
}

double deformer_place(const Skin& skin, std::size_t deformer) {
    if (is_linear(skin.set)) {
        return static_cast<double>(deformer) / static_cast<double>(skin.deformers - 1);
    }
    const auto knot = [&](std::ptrdiff_t index) { return knot_place(index, skin.deformers); };
    const auto first = static_cast<std::ptrdiff_t>(deformer);
    return (knot(first + 1) + knot(first + 2) + knot(first + 3)) / 3;
}

void key_chain(Keying& keying, std::size_t first_joint, std::size_t first_key, std::size_t last_key,
               const std::function<Chain(double time)>& at) {
    const std::vector<double>& keys = keying.clip.keys;
    std::vector<double> times{keys[first_key]};
    for (std::size_t key = first_key + 1; key <= last_key; ++key) {
        constexpr double margin = 1e-4; // Seconds. A key this near to a frame is on it.
        if (keying.skin.set.copies_all_keys) {
            append(times,
                   times_within(keying.limb.corners, {keys[key - 1] + margin, keys[key] - margin}));
        }
        times.push_back(keys[key]);
    }
    const bool is_on_frames = keying.clip.rate > 0 && times.size() == last_key + 1 - first_key;
    const std::vector<Chain> chains = mapped(times, at);
    for (std::size_t link = 0; link < chains.front().size(); ++link) {
        auto poses = mapped(chains, [&](const Chain& chain) { return chain[link]; });
        if (is_on_frames) {
            make_steps_uneven(poses);
        }
        JointKeys& track = keying.tracks[first_joint + link];
        if (first_key > 0) {
            track.push_back({keys[first_key - 1], poses.front(), Mark::required});
        }
        for (std::size_t key = 0; key < poses.size(); ++key) {
            const bool is_end = key == 0 || key + 1 == poses.size();
            track.push_back({times[key], poses[key], is_end ? Mark::required : Mark::smooth});
        }
    }
}

std::span<Joint> add_deformers(Baked& baked, const Skin& skin, const std::string& prefix) {
    const std::size_t head = baked.joints.size();
    for (std::size_t deformer = 0; deformer < skin.deformers; ++deformer) {
        Affine bind = skin.mesh.to_offset(deformer_place(skin, deformer)).inverse();
        const std::string name = deformer == 0 ? "head" : fmt::format("body_{:02}", deformer);
        bind.translate(pivot_of(skin.set, deformer));
        baked.joints.push_back({.bind = bind, .name = prefix + name});
    }
    const std::vector<Influence> of_rows = mapped(skin.mesh.places, [&](double place) {
        const RowWeights row = row_weights(skin, place);
        Influence influence{.weights = rounded_weights(row.weights)};
        for (int point = 0; point < 4; ++point) {
            influence.joints[point] = static_cast<std::uint16_t>(
                influence.weights[point] > 0 ? head + row.first + point : 0);
        }
        return influence;
    });
    for (const std::size_t row : skin.mesh.row_of_vertex) {
        baked.mesh.influences.push_back(of_rows[row]);
    }
    return std::span(baked.joints).subspan(head);
}

void make_steps_uneven(std::span<Transform> keys) {
    for (std::size_t index = 1; index + 2 < keys.size(); ++index) {
        const Transform& before = keys[index - 1];
        const Transform& key = keys[index];
        Transform& after = keys[index + 1];
        for (Vec3 Transform::*part : {&Transform::translation, &Transform::scale}) {
            if (distance(key.*part, mix(before.*part, after.*part, 0.5)) > unnoticed_loss) {
                const Vec3 early = (key.*part - before.*part).normalized();
                const bool by_share =
                    dot(early, (after.*part - key.*part).normalized()) > same_direction;
                after.*part = uneven(before.*part, key.*part, after.*part, by_share);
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
