#include "trailbake/rope/line/sources.h"

#include "trailbake/core/fail.h"

#include <memory>

namespace trailbake::rope {
namespace {

/// Metres. Points this near are one point: a chord between them would have no sound direction.
constexpr double coincident = 1e-6;

/// The points that differ, in some frame, from the one before them.
std::vector<std::size_t> distinct_points(const std::vector<std::vector<Vec3>>& frames,
                                         bool closed) {
    const auto differ = [&](std::size_t first, std::size_t second) {
        return std::ranges::any_of(frames, [&](const std::vector<Vec3>& points) {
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
    return mapped(indices, [&](std::size_t index) { return points[index]; });
}

/// The origins of the bones, and the point past the last.
std::vector<Vec3> chain_points(const std::vector<Affine>& bones, const Rigging& rigging) {
    std::vector<Vec3> points =
        mapped(bones, [](const Affine& bone) -> Vec3 { return bone.translation(); });
    if (rigging.to) {
        points.emplace_back(bones.back() * rigging.to->point);
    }
    return points;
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
    for (std::size_t frame = 0; frame < points.frames.size(); ++frame) {
        keys->push_back({points.times[frame], {std::move(points.frames[frame])}});
    }
    return {.duration = keys->size() > 1 ? points.times.back() : 0,
            .corners = std::move(points.times),
            .at = [keys](double time) { return value_at(*keys, time); }};
}

Strand chain_strand(const Rig& rig, const Clip& clip, const Rigging& rigging,
                    const RopeOptions& options) {
    const std::vector<Affine> at_rest = make_motion(rig, rest_clip(), rigging.bones).at(0);
    const std::vector<Vec3> rest = chain_points(at_rest, rigging);
    const std::vector<std::size_t> kept =
        within("--chain", [&] { return distinct_points({rest}, options.closed); });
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

} // namespace trailbake::rope
