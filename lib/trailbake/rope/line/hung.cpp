#include "trailbake/rope/line/lines.h"
#include "trailbake/rope/physics/simulate.h"

namespace trailbake::rope {
namespace {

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
void slide_into_reel(Pose& pose, double longest) {
    // Of the whole length: the stub in which they wait. Its rings are far enough apart for floats.
    constexpr double stowed = least_paid_out / 2;
    const double share_out = std::clamp(arc_lengths(pose.points).back() / longest, stowed, 1.0);
    const auto links = static_cast<double>(pose.points.size() - 1);
    const Spline spline = make_spline(pose.points, SplineKind::centripetal);
    for (std::size_t index = 0; index < pose.points.size(); ++index) {
        const auto place = static_cast<double>(index);
        pose.points[index] =
            point_at(spline, std::max(place - links * (1 - share_out), place * stowed) / share_out);
    }
}

/// Of a mesh from its Y axis.
double radius_of(const Mesh& mesh) {
    return largest_of(mesh.positions,
                      [](const Vec3& point) { return Vec2(point.x(), point.z()).norm(); });
}

Cord make_cord(const Hanging& hanging) {
    const RopeOptions& options = hanging.options;
    Cord cord{options.hang, options.plane, largest_value(hanging.rigging.length)};
    cord.options.gravity = flattened(options.hang.gravity, options.plane);
    cord.options.wind = flattened(options.hang.wind, options.plane);
    const int links = options.hang.links;
    const double link_radius = radius_of(hanging.pieces.link);
    for (int index = 0; index <= links; ++index) {
        const double radius = radius_at(options, 1.0 * index / links);
        cord.radii.push_back(options.link.empty() ? radius : link_radius);
        // Mass follows the area of a section. Even a point has a cord in it.
        constexpr double thinnest = 0.1;
        const double width =
            cord.widths.emplace_back(std::max(radius / largest_radius(options), thinnest));
        cord.masses.push_back(width * width * (index % links == 0 ? 0.5 : 1));
    }
    const Mesh& end = hanging.pieces.end;
    if (!end.positions.empty() && !options.hang.to && options.hang.solver == RopeSolver::physics) {
        cord.head_radius = radius_of(end);
        cord.head = std::max(2 * bounds_of(end.positions).center().y(), cord.head_radius);
        cord.masses.push_back(cord.masses.back());
        cord.radii.push_back(0);
        cord.widths.push_back(1);
    } else {
        cord.radii.back() = std::max(cord.radii.back(), radius_of(end));
    }
    const double whole = sum_of(cord.masses);
    for (double& mass : cord.masses) {
        mass /= whole;
    }
    return cord;
}

/// Smooth noise from -1 to 1 at four places along the rope, which repeats with the clip.
Vec4 gusts_at(double time, double duration, int seed) {
    constexpr double gust_seconds = 1;
    const double count = std::max(std::round(duration / gust_seconds), 2.0);
    const double phase = duration > 0 ? time / duration * count : 0;
    const auto draw = [&](double gust, int place) {
        auto bits = static_cast<std::uint64_t>(std::fmod(gust, count)) * 5 + place +
                    (static_cast<std::uint64_t>(seed) << 32U);
        for (int round = 0; round < 3; ++round) {
            bits = (bits ^ (bits >> 29U) ^ 1U) * 0xBF58476D1CE4E5B9;
        }
        return static_cast<double>(bits >> 40U) * 0x1p-23 - 1;
    };
    Vec4 gusts;
    for (int place = 0; place < 4; ++place) {
        // Most of a gust is felt all along the rope.
        const auto felt = [&](double gust) { return mix(draw(gust, 4), draw(gust, place), 0.4); };
        gusts[place] = mix(felt(std::floor(phase)), felt(std::floor(phase) + 1),
                           smoothstep(phase - std::floor(phase)));
    }
    return gusts;
}

/// What holds a rope, at any time.
struct Holders {
    Rigging rigging;
    const RopeOptions& options;
    Curve length;
    Motion motion;
    Affine to_world;
    /// Between two ends: the side of the first collider on a bone, along that bone's axes.
    std::optional<Anchor> aside = {};

    /// In the world. A `rest` takes the place of the clip's pose.
    std::vector<Affine> bones_at(double time, const std::vector<Affine>& rest = {}) const {
        return mapped(rest.empty() ? motion.at(time) : rest,
                      [&](const Affine& bone) { return to_world * bone; });
    }

    /// A rope in a plane is simulated there. Pressed flat afterwards, it would lose its length.
    Vec3 point_of(const Anchor& anchor, const std::vector<Affine>& bones) const {
        return flattened(anchor.bone ? Vec3(bones[*anchor.bone] * anchor.point) : anchor.point,
                         options.plane);
    }

    /// As Strand::flight.
    double flight(const std::vector<Affine>& bones, double time) const {
        const double out = value_at(length, time);
        const double way = distance(point_of(rigging.from, bones), point_of(*rigging.to, bones));
        return out / std::clamp(way, out, std::max(out, largest_value(length)));
    }
};

/// From the colliders that are on bones toward the rope's ends, on the level. Empty with none.
std::optional<Vec3> away_from_body(const Holders& holders, const std::vector<Affine>& bones) {
    const Rigging& rigging = holders.rigging;
    const Vec3 ends = mix(holders.point_of(rigging.from, bones),
                          holders.point_of(rigging.to.value_or(rigging.from), bones), 0.5);
    Box body;
    for (const Obstacle& collider : rigging.colliders) {
        if (collider.from.bone) {
            body.extend(holders.point_of(collider.from, bones))
                .extend(holders.point_of(collider.to, bones));
        }
    }
    if (body.isEmpty()) {
        return std::nullopt;
    }
    // Where nothing else decides, it is in front, which is +Z in glTF.
    constexpr double preference = 0.05;
    const Vec3 away =
        (ends - body.center()).cwiseProduct(Vec3(1, 0, 1)) + Vec3::UnitZ() * preference;
    return unit_or(flattened(away, holders.options.plane), Vec3::UnitY());
}

Surroundings surroundings_of(const Holders& holders, double time,
                             const std::vector<Affine>& rest = {}) {
    const std::vector<Affine> bones = holders.bones_at(time, rest);
    const Rigging& rigging = holders.rigging;
    const HangOptions& hang = holders.options.hang;
    const auto at = [&](const Anchor& anchor) { return holders.point_of(anchor, bones); };
    const auto way_of = [&](const Anchor& way) -> Vec3 { return at(way) - at({way.bone}); };
    Surroundings result{
        .from = at(rigging.from), .ground = hang.ground, .length = value_at(holders.length, time)};
    if (rigging.to && time <= rigging.release) {
        const double flight = holders.flight(bones, time);
        result.flies = flight < 1;
        result.to = result.flies ? mix(result.from, at(*rigging.to), flight) : at(*rigging.to);
    }
    if (hang.direction) {
        result.direction =
            unit_or(way_of({rigging.from.bone, hang.direction->normalized()}), downward(hang));
    }
    for (const Obstacle& collider : rigging.colliders) {
        result.capsules.push_back(
            {at(collider.from), at(collider.to), collider.radius, collider.from.bone.has_value()});
    }
    // A rope is settled only at the ends of its clip.
    if (time == 0 || time == holders.motion.duration) {
        result.aside = holders.aside ? unit_or(way_of(*holders.aside).cwiseProduct(Vec3(1, 0, 1)),
                                               Vec3::UnitY())
                                     : away_from_body(holders, bones);
    }
    if (hang.gust > 0) {
        result.gusts +=
            gusts_at(time, holders.motion.duration, holders.options.noise.seed) * hang.gust;
    }
    return result;
}

/// A rope between two ends keeps, in every clip, the side that it has in the rig's rest pose.
std::optional<Anchor> side_at_rest(const Holders& holders, const Rig& rig) {
    const Rigging& rigging = holders.rigging;
    const std::vector<Affine> bones = make_motion(rig, rest_clip(), rigging.bones).at(0);
    for (const Obstacle& collider : rigging.colliders) {
        if (const std::optional<std::size_t> bone = collider.from.bone; bone && rigging.to) {
            return Anchor{bone, bones[*bone].linear().inverse() *
                                    away_from_body(holders, bones).value_or(Vec3::UnitZ())};
        }
    }
    return std::nullopt;
}

std::vector<Anchor> ends_on_bones(const Rigging& rigging) {
    const auto ends =
        rigging.to ? std::vector{rigging.from, *rigging.to} : std::vector{rigging.from};
    return filtered(ends, [](const Anchor& end) { return end.bone.has_value(); });
}

std::vector<Span> jumps_of(const Holders& holders) {
    std::vector<Span> jumps;
    for (const Anchor& end : ends_on_bones(holders.rigging)) {
        const auto at = [&](double time) {
            const Vec3 point = holders.point_of(end, holders.bones_at(time));
            return Blade{point, point, Vec3::Zero()};
        };
        append(jumps, find_jumps({holders.motion, no_node, at}, false));
    }
    return merge_spans(std::move(jumps));
}

/// The bones that hold the rope, or else those in its way, with all their ancestors.
std::vector<int> telling_nodes(const Rig& rig, const Rigging& rigging) {
    const auto bones =
        mapped(ends_on_bones(rigging), [&](const Anchor& end) { return rigging.bones[*end.bone]; });
    return make_skeleton(rig, bones.empty() ? rigging.bones : bones).nodes;
}

/// Whether two poses would pass for one, wherever on the ground they stand.
bool are_alike(const std::vector<Affine>& left, const std::vector<Affine>& right) {
    constexpr double most_turn = 0.2;  // Radians.
    constexpr double most_rise = 0.05; // Metres.
    return std::ranges::equal(left, right, [](const Affine& one, const Affine& other) {
        return (one.linear() - other.linear()).colwise().norm().maxCoeff() <=
                   most_turn * axis_lengths(one).maxCoeff() &&
               std::abs(one.translation().y() - other.translation().y()) <= most_rise;
    });
}

/// The first of `known` that is the same pose to the eye, or else `pose`, which then joins them.
std::vector<Affine> shared_pose(std::vector<std::vector<Affine>>& known, std::vector<Affine> pose) {
    static constexpr double unseen = 0.015; // Metres and radians.
    const auto same = std::ranges::find_if(known, [&](const std::vector<Affine>& other) {
        return std::ranges::equal(pose, other, [](const Affine& left, const Affine& right) {
            return distance(left.translation(), right.translation()) < unseen &&
                   left.linear().isApprox(right.linear(), unseen);
        });
    });
    return same != known.end() ? *same : known.emplace_back(std::move(pose));
}

/// Whether the rope's start keeps moving, as in a run. An attack is still but for a moment.
bool keeps_pace(const Rig& rig, const Clip& clip, const Rigging& rigging) {
    const Motion motion = make_motion(rig, clip, rigging.bones);
    const auto path =
        mapped(time_grid({0, clip.duration}, clip.frame_rate), [&](double time) -> Vec3 {
            return rigging.from.bone ? motion.at(time)[*rigging.from.bone] * rigging.from.point
                                     : Vec3::Zero();
        });
    constexpr double fastest = 2.5; // Of its mean speed.
    const double most = fastest * arc_lengths(path).back() / (clip.duration * clip.frame_rate);
    const auto darts = [&](const Vec3& from, const Vec3& to) { return distance(from, to) > most; };
    return std::ranges::adjacent_find(path, darts) == path.end();
}

/// The root's travel in one cycle, as the rope's bone shows it. A fixed end allows none.
Affine cycle_travel(const Rig& rig, const Clip& clip, const Rigging& rigging, int held) {
    if (!rigging.from.bone || (rigging.to && !rigging.to->bone)) {
        return Affine::Identity();
    }
    const Motion motion = make_motion(rig, clip, {rigging.bones[*rigging.from.bone]}, held);
    if (!clip.loop) {
        return to_matrix({motion.at(clip.duration)[0] * rigging.from.point -
                          motion.at(0)[0] * rigging.from.point});
    }
    // Measured mid-cycle, away from any pop.
    const Affine travel =
        motion.at(1.5 * clip.duration)[0] * motion.at(0.5 * clip.duration)[0].inverse();
    return travel.matrix().allFinite() ? travel : Affine::Identity();
}

} // namespace

Strand hung_strand(const Hanging& hanging) {
    const Rigging& rigging = hanging.rigging;
    const double longest = largest_value(rigging.length);
    const auto holders = std::make_shared<Holders>(
        Holders{rigging, hanging.options, floored(rigging.length, longest * least_paid_out),
                make_motion(hanging.rig, hanging.clip, rigging.bones, hanging.held),
                space_at_rest(hanging.rig, hanging.held)});
    holders->aside = side_at_rest(*holders, hanging.rig);
    const Motion& motion = holders->motion;
    Stage stage{make_cord(hanging), motion.duration, hanging.ending, jumps_of(*holders),
                [holders](double time) { return surroundings_of(*holders, time); }};
    stage.origin = stage.at(0).from;
    stage.rests = {surroundings_of(*holders, 0, stage.ending.rests[0]),
                   surroundings_of(*holders, motion.duration, stage.ending.rests[1])};
    if (std::optional<Affine>& cycle = stage.ending.cycle) {
        cycle = holders->to_world * *cycle * holders->to_world.inverse();
    }
    Strand strand{hanging.clip.name, motion.duration, motion.corners,
                  motion.steps,      stage.ending,    simulate(stage)};
    strand.rest_length = holders->length;
    strand.strains = find_strains(strand, stage, rigging);
    if (is_constant(holders->length)) {
        return strand;
    }
    if (rigging.to) {
        strand.flight = [holders](double time) {
            return holders->flight(holders->bones_at(time), time);
        };
    }
    merge_times(strand.corners, holders->length.keys);
    edit_poses(strand, [longest](Pose& pose, double) { slide_into_reel(pose, longest); });
    return strand;
}

std::vector<Ending> plan_endings(const RopeRequest& request, std::span<const Clip> clips) {
    const Rig& rig = request.rig;
    const int held = request.held();
    std::vector<std::vector<Affine>> poses; // The first and the last of each clip.
    const std::vector<int> nodes = telling_nodes(rig, request.rigging_in(0));
    for (const Clip& clip : clips) {
        const Motion motion = make_motion(rig, clip, nodes, held);
        append(poses, {motion.at(0), motion.at(clip.duration)});
    }
    std::vector<Ending> endings(clips.size());
    std::vector<std::vector<Affine>> rests;
    for (std::size_t index = 0; index < clips.size(); ++index) {
        const Clip& clip = clips[index];
        const Rigging& rigging = request.rigging_in(index);
        const Motion bones = make_motion(rig, clip, rigging.bones, held);
        endings[index].rests = {shared_pose(rests, bones.at(0)),
                                shared_pose(rests, bones.at(clip.duration))};
        const bool may_loop =
            value_at(rigging.length, 0) == value_at(rigging.length, clip.duration) &&
            rigging.release >= clip.duration;
        if (clip.loop && !may_loop) {
            fail("--loop: the rope must have the same --length and ends at 0 and at {:g} s, or it "
                 "has a seam",
                 clip.duration);
        }
        constexpr double usual_settle = 0.6;
        const double settle = rigging.settle.value_or(clips.size() > 1 ? usual_settle : 0);
        const auto is_alike = [&](const std::vector<Affine>& pose) {
            return are_alike(poses[2 * index], pose);
        };
        const bool is_lone_cycle =
            clips.size() > 1 && settle > 0 && may_loop && is_alike(poses[2 * index + 1]) &&
            std::ranges::count_if(poses, is_alike) == 2 && keeps_pace(rig, clip, rigging);
        if (clip.duration > 0 && (clip.loop || is_lone_cycle)) {
            endings[index].cycle = cycle_travel(rig, clip, rigging, held);
        } else {
            // By default the first half of a clip is left alone. A pose has nothing to settle.
            endings[index].settle =
                rigging.settle || clip.duration == 0 ? settle : std::min(settle, clip.duration / 2);
        }
    }
    return endings;
}

} // namespace trailbake::rope
