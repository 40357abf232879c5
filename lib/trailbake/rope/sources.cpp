#include "trailbake/rope/sources.h"

#include "trailbake/core/fail.h"
#include "trailbake/curve/frames.h"
#include "trailbake/rope/path.h"
#include "trailbake/rope/simulate.h"
#include "trailbake/rope/strain.h"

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

template <class Item>
std::vector<Item> picked(const std::vector<Item>& points, const std::vector<std::size_t>& indices) {
    std::vector<Item> result;
    result.reserve(indices.size());
    for (const std::size_t index : indices) {
        result.push_back(points[index]);
    }
    return result;
}

/// The origins of the bones, and the point past the last.
std::vector<Vec3> chain_points(const std::vector<Affine>& bones, const Rigging& rigging) {
    std::vector<Vec3> points;
    points.reserve(bones.size() + 1);
    for (const Affine& bone : bones) {
        points.emplace_back(bone.translation());
    }
    if (rigging.to) {
        points.emplace_back(bones.back() * rigging.to->point);
    }
    return points;
}

std::vector<Affine> bones_at_rest(const Rig& rig, const Rigging& rigging) {
    const std::vector<Affine> all = rest_pose(rig);
    std::vector<Affine> bones(rigging.bones.size());
    std::ranges::transform(rigging.bones, bones.begin(), [&](int bone) { return all[bone]; });
    return bones;
}

std::vector<std::size_t> distinct_chain_points(const Rig& rig, const Rigging& rigging,
                                               bool closed) {
    return within("--chain", [&] {
        return distinct_points({chain_points(bones_at_rest(rig, rigging), rigging)}, closed);
    });
}

/// A rope that is wound in all the way keeps this share of its length, so that it has a direction.
constexpr double least_paid_out = 0.01;

/// The same linear curve wherever it is above `least`.
Curve floored(const Curve& curve, double least) {
    Curve result{.easing = curve.easing};
    for (std::size_t key = 0; key < curve.keys.size(); ++key) {
        const double value = curve.values[key];
        if (key > 0 && (curve.values[key - 1] - least) * (value - least) < 0) {
            const double before = curve.values[key - 1];
            result.keys.push_back(
                mix(curve.keys[key - 1], curve.keys[key], (least - before) / (value - before)));
            result.values.push_back(least);
        }
        result.keys.push_back(curve.keys[key]);
        result.values.push_back(std::max(value, least));
    }
    return result;
}

/// A simulated rope pays out by stretching all its links. This slides the points so that each
/// keeps its distance from the far end, and those not yet out wait at the start.
Pose reeled(const Pose& pose, double share_out) {
    // Of the whole length: the stub in which they wait. Its rings are far enough apart for floats.
    constexpr double stowed = least_paid_out / 2;
    const auto links = static_cast<double>(pose.points.size() - 1);
    const Spline spline = make_spline(pose.points, SplineKind::centripetal);
    Pose result = pose;
    for (std::size_t index = 0; index < pose.points.size(); ++index) {
        const auto place = static_cast<double>(index);
        const double out = place - links * (1 - share_out);
        result.points[index] = point_at(spline, std::max(out, place * stowed) / share_out);
    }
    return result;
}

/// A rope in a plane is simulated there. Pressed flat afterwards, it would lose its length.
Vec3 anchor_point(const Anchor& anchor, const std::vector<Affine>& bones,
                  const RopeOptions& options) {
    return flattened(anchor.bone ? Vec3(bones[*anchor.bone] * anchor.point) : anchor.point,
                     options.plane);
}

/// As Strand::flight, with this length paid out.
double flight_of(const Rigging& rigging, const RopeOptions& options,
                 const std::vector<Affine>& bones, double length) {
    const double way = distance(anchor_point(rigging.from, bones, options),
                                anchor_point(*rigging.to, bones, options));
    return length / std::clamp(way, length, std::max(length, largest_value(rigging.length)));
}

Surroundings surroundings_of(const Rigging& rigging, const RopeOptions& options,
                             const std::vector<Affine>& bones, double length) {
    const double radius = largest_radius(options);
    const auto at = [&](const Anchor& anchor) { return anchor_point(anchor, bones, options); };
    Surroundings result{at(rigging.from)};
    result.length = length;
    if (rigging.to) {
        const double flight = flight_of(rigging, options, bones, length);
        result.to = flight < 1 ? mix(result.from, at(*rigging.to), flight) : at(*rigging.to);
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

PointFrames without_repeats(PointFrames points, bool closed) {
    const std::vector<std::size_t> kept = distinct_points(points.frames, closed);
    for (std::vector<Vec3>& frame : points.frames) {
        frame = picked(frame, kept);
    }
    if (!points.widths.empty()) {
        points.widths = picked(points.widths, kept);
    }
    return points;
}

Strand points_strand(PointFrames points) {
    const auto keys = std::make_shared<PoseKeys>();
    keys->reserve(points.frames.size());
    for (std::size_t frame = 0; frame < points.frames.size(); ++frame) {
        keys->push_back({points.times[frame], {std::move(points.frames[frame])}});
    }
    return {.duration = keys->size() > 1 ? points.times.back() : 0,
            .corners = std::move(points.times),
            .at = [keys](double time) { return value_at(*keys, time); }};
}

Strand chain_strand(const Rig& rig, const Clip& clip, const Rigging& rigging,
                    const RopeOptions& options) {
    const std::vector<Affine> at_rest = bones_at_rest(rig, rigging);
    const std::vector<Vec3> rest = chain_points(at_rest, rigging);
    const std::vector<std::size_t> kept = distinct_chain_points(rig, rigging, options.closed);
    // The last of the bones that share the first point is the one that aims the first link.
    const std::size_t lead = kept[1] - 1;
    const Vec3 normal = at_rest[lead].linear().inverse() *
                        perpendicular((rest[kept[1]] - rest[0]).normalized(), plane_normal(rest));

    const Motion motion = make_motion(rig, clip, rigging.bones);
    return {.name = clip.name,
            .duration = motion.duration,
            .corners = motion.corners,
            .steps = motion.steps,
            .at = [at = motion.at, rigging, kept, lead, normal](double time) {
                const std::vector<Affine> pose = at(time);
                return Pose{picked(chain_points(pose, rigging), kept),
                            unit_or(pose[lead].linear() * normal, Vec3::UnitZ())};
            }};
}

std::vector<int> chain_span_nodes(const Rig& rig, const Rigging& rigging, bool closed) {
    const std::vector<std::size_t> kept = distinct_chain_points(rig, rigging, closed);
    const std::vector<int>& bones = rigging.bones;
    std::vector<int> nodes(kept.size() - 1);
    for (std::size_t span = 0; span < nodes.size(); ++span) {
        // Parents come first in a rig, and a chain may run either way.
        const std::size_t end = kept[span + 1];
        nodes[span] = std::min(bones[end - 1], bones[std::min(end, bones.size() - 1)]);
    }
    if (closed) {
        nodes.push_back(nodes.front());
    }
    return nodes;
}

Strand hung_strand(const Rig& rig, const Clip& clip, const Rigging& rigging,
                   const RopeOptions& options, int held) {
    const Motion motion = make_motion(rig, clip, rigging.bones, held);
    const double longest = largest_value(rigging.length);
    const Curve length = floored(rigging.length, longest * least_paid_out);
    if (clip.loop && value_at(length, 0) != value_at(length, clip.duration)) {
        fail("--length must be the same at 0 and at {:g} s, or the --loop has a seam",
             clip.duration);
    }
    const Affine to_world = space_at_rest(rig, held);
    const auto bones_at = [at = motion.at, to_world](double time) {
        std::vector<Affine> bones = at(time);
        for (Affine& bone : bones) {
            bone = to_world * bone;
        }
        return bones;
    };
    Stage stage{.duration = motion.duration,
                .steps = motion.steps,
                .at =
                    [rigging, &options, bones_at, length](double time) {
                        return surroundings_of(rigging, options, bones_at(time),
                                               value_at(length, time));
                    },
                .least_length = *std::ranges::min_element(length.values)};
    if (motion.loop && motion.duration > 0) {
        stage.cycle = to_world * cycle_travel(motion, rigging) * to_world.inverse();
    }
    HangOptions hang = options.hang;
    hang.gravity = flattened(hang.gravity, options.plane);
    hang.wind = flattened(hang.wind, options.plane);
    Strand strand{clip.name,    motion.duration, motion.corners,
                  motion.steps, stage.cycle,     simulate(hang, stage)};
    strand.rest_length = length;
    strand.notes = strain_notes(strand, stage, rigging, options);
    if (is_constant(length)) {
        return strand;
    }
    if (rigging.to) {
        strand.flight = [rigging, &options, bones_at, length](double time) {
            return flight_of(rigging, options, bones_at(time), value_at(length, time));
        };
    }
    add_breaks(strand, {.corners = length.keys});
    return changed(std::move(strand), [length, longest](const Pose& pose, double time) {
        return reeled(pose, value_at(length, time) / longest);
    });
}

Affine space_at_rest(const Rig& rig, int node) {
    return node == no_node ? Affine::Identity()
                           : rest_matrix(rig, node).scale(rest_scale(rig, node).cwiseInverse());
}

} // namespace trailbake::rope
