#include "trailbake/core/fail.h"
#include "trailbake/rope/line/sources.h"

namespace trailbake::rope {
namespace {

/// The bones that hold the rope, or else those in its way, with all their ancestors.
std::vector<int> telling_nodes(const Rig& rig, const Rigging& rigging) {
    std::vector<int> bones;
    for (const Anchor& end : {rigging.from, rigging.to.value_or(rigging.from)}) {
        if (end.bone) {
            bones.push_back(rigging.bones[*end.bone]);
        }
    }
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
    return std::ranges::adjacent_find(path, [&](const Vec3& from, const Vec3& to) {
               return distance(from, to) > most;
           }) == path.end();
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

std::vector<Ending> plan_endings(const Rig& rig, std::span<const Clip> clips,
                                 std::span<const Rigging> riggings, int held) {
    std::vector<std::vector<Affine>> poses; // The first and the last of each clip.
    const std::vector<int> nodes = telling_nodes(rig, riggings.front());
    for (const Clip& clip : clips) {
        const Motion motion = make_motion(rig, clip, nodes, held);
        append(poses, {motion.at(0), motion.at(clip.duration)});
    }
    std::vector<Ending> endings(clips.size());
    std::vector<std::vector<Affine>> rests;
    for (std::size_t index = 0; index < clips.size(); ++index) {
        const Clip& clip = clips[index];
        const Rigging& rigging = riggings[index];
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
