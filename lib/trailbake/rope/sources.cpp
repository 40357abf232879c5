#include "trailbake/rope/sources.h"

#include "trailbake/core/fail.h"
#include "trailbake/curve/frames.h"
#include "trailbake/rope/simulate.h"

#include <memory>

namespace trailbake::rope {
namespace {

/// Metres. Points this near are one point: a chord between them would have no sound direction.
constexpr double coincident = 1e-6;

/// The points that differ, in some frame, from the one before them.
std::vector<std::size_t> distinct_points(const std::vector<std::vector<Vec3>>& frames,
                                         bool closed) {
    const auto differ = [&](std::size_t first, std::size_t second) {
        return std::any_of(frames.begin(), frames.end(), [&](const std::vector<Vec3>& points) {
            return distance(points[first], points[second]) > coincident;
        });
    };
    std::vector<std::size_t> kept;
    for (std::size_t index = 0; index < frames[0].size(); ++index) {
        if (index == 0 || differ(kept.back(), index)) {
            kept.push_back(index);
        }
    }
    if (closed && kept.size() > 1 && !differ(kept.front(), kept.back())) {
        kept.pop_back();
    }
    if (kept.size() < (closed ? 3U : 2U)) {
        fail("a {}rope needs at least {} different points, and there {} {}",
             closed ? "--closed " : "", closed ? 3 : 2, kept.size() == 1 ? "is only" : "are",
             kept.size());
    }
    return kept;
}

std::vector<Vec3> picked(const std::vector<Vec3>& points, const std::vector<std::size_t>& indices) {
    std::vector<Vec3> result;
    result.reserve(indices.size());
    for (const std::size_t index : indices) {
        result.push_back(points[index]);
    }
    return result;
}

std::vector<Vec3> origins_of(const std::vector<Affine>& bones) {
    std::vector<Vec3> origins;
    origins.reserve(bones.size());
    for (const Affine& bone : bones) {
        origins.emplace_back(bone.translation());
    }
    return origins;
}

Surroundings surroundings_of(const Rigging& rigging, const RopeOptions& options,
                             const std::vector<Affine>& bones) {
    const double radius = options.width * largest_value(options.width_curve) / 2;
    // A rope in a plane is simulated there. Pressed flat afterwards, it would lose its length.
    const auto at = [&](const Anchor& place) {
        return flattened(place.bone ? Vec3(bones[*place.bone] * place.point) : place.point,
                         options.plane);
    };
    Surroundings result{at(rigging.from)};
    if (rigging.to) {
        result.to = at(*rigging.to);
    }
    if (options.hang.direction) {
        const Anchor ahead{rigging.from.bone,
                           rigging.from.point + options.hang.direction->normalized()};
        result.direction = unit_or(at(ahead) - result.from, downward(options.hang));
    }
    if (options.hang.ground) {
        result.ground = *options.hang.ground + radius;
    }
    result.capsules.reserve(rigging.colliders.size());
    for (const Obstacle& collider : rigging.colliders) {
        result.capsules.push_back({at(collider.from), at(collider.to), collider.radius + radius});
    }
    return result;
}

/// The root's travel in one cycle, as a bone shows it. Measured mid-cycle, away from any pop.
Affine cycle_travel(const Motion& motion, const Rigging& rigging) {
    if (!rigging.from.bone || (rigging.to && !rigging.to->bone)) {
        return Affine::Identity();
    }
    const Affine travel = motion.at(1.5 * motion.duration)[*rigging.from.bone] *
                          motion.at(0.5 * motion.duration)[*rigging.from.bone].inverse();
    return travel.matrix().allFinite() ? travel : Affine::Identity();
}

} // namespace

Strand points_strand(PointFrames points, const RopeOptions& options) {
    const std::vector<std::size_t> kept = distinct_points(points.frames, options.closed);
    const auto keys = std::make_shared<PoseKeys>();
    keys->reserve(points.frames.size());
    for (std::size_t frame = 0; frame < points.frames.size(); ++frame) {
        keys->push_back({points.times[frame], {picked(points.frames[frame], kept)}});
    }
    return {.duration = keys->size() > 1 ? points.times.back() : 0,
            .corners = std::move(points.times),
            .at = [keys](double time) { return value_at(*keys, time); }};
}

Strand chain_strand(const Rig& rig, const Clip& clip, const Rigging& rigging,
                    const RopeOptions& options) {
    const std::vector<int>& bones = rigging.bones;
    const std::vector<Affine> all_at_rest = rest_pose(rig);
    std::vector<Vec3> rest;
    rest.reserve(bones.size());
    for (const int bone : bones) {
        rest.emplace_back(all_at_rest[bone].translation());
    }
    const std::vector<std::size_t> kept =
        within("--chain", [&] { return distinct_points({rest}, options.closed); });
    // The last of the bones that share the first point is the one that aims the first link.
    const std::size_t lead = kept[1] - 1;
    const Vec3 normal = all_at_rest[bones[lead]].linear().inverse() *
                        perpendicular((rest[kept[1]] - rest[0]).normalized(), plane_normal(rest));

    const Motion motion = make_motion(rig, clip, bones);
    return {.name = clip.name,
            .duration = motion.duration,
            .corners = motion.corners,
            .steps = motion.steps,
            .at = [at = motion.at, kept, lead, normal](double time) {
                const std::vector<Affine> pose = at(time);
                return Pose{picked(origins_of(pose), kept),
                            unit_or(pose[lead].linear() * normal, Vec3::UnitZ())};
            }};
}

Strand hung_strand(const Rig& rig, const Clip& clip, const Rigging& rigging,
                   const RopeOptions& options) {

    Motion motion{.at = [](double) { return std::vector<Affine>{}; }};
    if (!rigging.bones.empty()) {
        motion = make_motion(rig, clip, rigging.bones);
    }
    Stage stage{.duration = motion.duration,
                .steps = motion.steps,
                .at = [rigging, &options, at = motion.at](double time) {
                    return surroundings_of(rigging, options, at(time));
                }};
    if (motion.loop && motion.duration > 0) {
        stage.cycle = cycle_travel(motion, rigging);
    }
    HangOptions hang = options.hang;
    hang.gravity = flattened(hang.gravity, options.plane);
    hang.wind = flattened(hang.wind, options.plane);
    return {clip.name,    motion.duration, motion.corners,
            motion.steps, stage.cycle,     simulate(hang, stage)};
}

} // namespace trailbake::rope
