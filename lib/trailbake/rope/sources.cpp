#include "trailbake/rope/sources.h"

#include "trailbake/anim/names.h"
#include "trailbake/core/error.h"
#include "trailbake/core/limits.h"
#include "trailbake/core/text.h"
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

/// From the first bone to the last, which may lie below it or above it.
std::vector<int> chain_bones(const Rig& rig, const std::vector<std::string>& names) {
    const int first = find_node(rig, names.at(0));
    const int last = find_node(rig, names.at(1));
    const bool downward = is_within(rig, last, first);
    if (first == last || (!downward && !is_within(rig, first, last))) {
        fail("'{}' is not below '{}'. `trailbake inspect` shows the tree of bones", names[1],
             names[0]);
    }
    std::vector<int> bones{downward ? last : first};
    while (bones.back() != (downward ? first : last)) {
        bones.push_back(rig.nodes[bones.back()].parent);
    }
    if (downward) {
        std::reverse(bones.begin(), bones.end());
    }
    return bones;
}

/// A point on a bone, or a fixed one.
struct Place {
    std::optional<std::size_t> bone; ///< An index into the motion's bones.
    Vec3 point = Vec3::Zero();       ///< In the bone's own units.
};

struct Collider {
    Place from;
    Place to;
    double radius = 0;
};

/// Finds places by name, and collects the bones that they need.
struct PlaceFinder {
    const Rig& rig;
    std::vector<int> bones;

    Place find(std::string_view name, const Vec3& offset = Vec3::Zero()) {
        if (const std::optional<Vec3> point = to_point(name)) {
            if (!(point->cwiseAbs().maxCoeff() <= limits::metres)) {
                fail("'{}' is past the limit of {:g} m", name, limits::metres);
            }
            return {std::nullopt, *point + offset};
        }
        if (rig.nodes.empty()) {
            fail("'{}' is not a point x,y,z, and a bone needs an input file", name);
        }
        bones.push_back(find_node(rig, name));
        return {bones.size() - 1, offset.cwiseQuotient(rest_scale(rig, bones.back()))};
    }
};

/// The text before the last colon, and the radius after it.
std::pair<std::string_view, double> split_radius(std::string_view text, std::string_view form) {
    const std::size_t colon = text.rfind(':');
    const std::optional<double> radius =
        colon == std::string_view::npos ? std::nullopt : to_metres(text.substr(colon + 1));
    if (!radius || *radius <= 0 || *radius > limits::metres) {
        fail("write {}, with a radius above 0. A place is a bone or a point x,y,z", form);
    }
    return {text.substr(0, colon), *radius};
}

Collider read_sphere(PlaceFinder& finder, std::string_view text) {
    const auto [name, radius] = split_radius(text, "PLACE:RADIUS");
    const Place centre = finder.find(name);
    return {centre, centre, radius};
}

/// A bone's name can hold colons too, so each colon is tried as the one between the two places.
Collider read_capsule(PlaceFinder& finder, std::string_view text) {
    constexpr std::string_view form = "PLACE:PLACE:RADIUS";
    const auto [names, radius] = split_radius(text, form);
    std::string problem = fmt::format("write {}", form);
    for (std::size_t colon = names.find(':'); colon != std::string_view::npos;
         colon = names.find(':', colon + 1)) {
        try {
            return {finder.find(names.substr(0, colon)), finder.find(names.substr(colon + 1)),
                    radius};
        } catch (const Error& error) {
            problem = error.what();
        }
    }
    fail("{}", problem);
}

/// The options of a hung rope, with their names resolved.
struct Rigging {
    std::vector<int> bones;
    Place from;
    std::optional<Place> to;
    std::vector<Collider> colliders;
};

Rigging read_rigging(const Rig& rig, const HangOptions& hang) {
    PlaceFinder finder{rig};
    Rigging rigging;
    rigging.from = within("--from", [&] { return finder.find(hang.from, hang.from_offset); });
    if (!hang.to.empty()) {
        rigging.to = within("--to", [&] { return finder.find(hang.to, hang.to_offset); });
    }
    rigging.colliders.reserve(hang.spheres.size() + hang.capsules.size());
    for (const std::string& text : hang.spheres) {
        rigging.colliders.push_back(
            within("--sphere " + text, [&] { return read_sphere(finder, text); }));
    }
    for (const std::string& text : hang.capsules) {
        rigging.colliders.push_back(
            within("--capsule " + text, [&] { return read_capsule(finder, text); }));
    }
    rigging.bones = std::move(finder.bones);
    return rigging;
}

Surroundings surroundings_of(const Rigging& rigging, const RopeOptions& options,
                             const std::vector<Affine>& bones) {
    const double radius = options.width * largest_value(options.width_curve) / 2;
    // A rope in a plane is simulated there. Pressed flat afterwards, it would lose its length.
    const auto at = [&](const Place& place) {
        return flattened(place.bone ? Vec3(bones[*place.bone] * place.point) : place.point,
                         options.plane);
    };
    Surroundings result{at(rigging.from)};
    if (rigging.to) {
        result.to = at(*rigging.to);
    }
    if (options.hang.direction) {
        const Place ahead{rigging.from.bone,
                          rigging.from.point + options.hang.direction->normalized()};
        result.direction = unit_or(at(ahead) - result.from, downward(options.hang));
    }
    if (options.hang.ground) {
        result.ground = *options.hang.ground + radius;
    }
    result.capsules.reserve(rigging.colliders.size());
    for (const Collider& collider : rigging.colliders) {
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

Strand chain_strand(const Rig& rig, const Clip& clip, const RopeOptions& options) {
    const std::vector<int> bones =
        within("--chain", [&] { return chain_bones(rig, options.chain); });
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

Strand hung_strand(const Rig& rig, const Clip& clip, const RopeOptions& options) {
    const Rigging rigging = read_rigging(rig, options.hang);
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

bool follows_bones(const RopeOptions& options) {
    const HangOptions& hang = options.hang;
    const auto names_bone = [](std::string_view place) {
        return !place.empty() && !to_point(place);
    };
    const auto collider_names_bone = [&](const std::string& text) {
        const std::vector<std::string_view> parts = split(text, ':');
        return std::any_of(parts.begin(), parts.end() - 1, names_bone);
    };
    return !options.chain.empty() || names_bone(hang.from) || names_bone(hang.to) ||
           std::any_of(hang.spheres.begin(), hang.spheres.end(), collider_names_bone) ||
           std::any_of(hang.capsules.begin(), hang.capsules.end(), collider_names_bone);
}

int holding_node(const Rig& rig, const RopeOptions& options) {
    if (!options.chain.empty()) {
        const std::vector<int> bones = chain_bones(rig, options.chain);
        return rig.nodes[std::min(bones.front(), bones.back())].parent;
    }
    const std::string& from = options.hang.from;
    return from.empty() || to_point(from) ? no_node : find_node(rig, from);
}

} // namespace trailbake::rope
