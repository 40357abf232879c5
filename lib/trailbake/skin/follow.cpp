#include "trailbake/skin/skin.h"

namespace trailbake {
namespace {

std::vector<int> ancestors_of(const StripSet& set) {
    std::vector<int> nodes = make_skeleton(set.rig, {set.bone}).nodes;
    std::erase_if(nodes, [&](int node) {
        return node != set.bone && set.space != no_node && is_within(set.rig, set.space, node);
    });
    return nodes;
}

/// The world, each ancestor and the limb's end: at the start, middle and end of a frame.
using FramePoses = std::array<std::vector<Affine>, 3>;

/// The error of one joint that stands for all the links from `upper` down to `lower`.
double skipping_error(const std::vector<FramePoses>& frames, std::size_t upper, std::size_t lower,
                      double reach) {
    double worst = 0;
    for (const FramePoses& poses : frames) {
        const auto link = [&](int at) { return poses[at][upper].inverse() * poses[at][lower]; };
        const Eigen::Matrix<double, 3, 4> miss =
            to_matrix(mix(to_transform(link(0)), to_transform(link(2)), 0.5)).matrix() -
            link(1).matrix();
        const double radius =
            reach + distance(poses[1][lower].translation(), poses[1].back().translation());
        worst = std::max(worst, miss.col(3).norm() +
                                    miss.leftCols<3>().colwise().norm().maxCoeff() * radius);
    }
    return worst;
}

/// The intervals between keys in which the last bone of `motion` moves most under a strip.
std::vector<Span> fastest_frames(const StripSet& set, const StripClip& clip, const Motion& motion) {
    constexpr std::size_t wanted = 6;
    std::vector<std::pair<double, Span>> frames;
    for (const Strip& strip : clip.strips) {
        const std::size_t last = clip.key_at(set.embedded ? strip.shown.to : strip.tied_until);
        Affine before = motion.at(clip.keys[clip.key_at(strip.shown.from)]).back();
        for (std::size_t key = clip.key_at(strip.shown.from); key < last; ++key) {
            const Span frame{clip.keys[key], clip.keys[key + 1]};
            const Affine after = motion.at(frame.to).back();
            if (times_within(motion.steps, {frame.from - step_margin, frame.to + step_margin})
                    .empty()) {
                const Affine change = without_size(before).inverse() * without_size(after);
                frames.emplace_back(narrow((change.matrix() - Affine::Identity().matrix()).norm()),
                                    frame);
            }
            before = after;
        }
    }
    std::ranges::stable_sort(frames, std::greater(), &std::pair<double, Span>::first);
    frames.resize(std::min(frames.size(), wanted));
    return mapped(frames, &std::pair<double, Span>::second);
}

/// In the bone's units, at the start of the first clip.
Vec3 find_wrist(const StripSet& set) {
    const auto turns = [&](int node) {
        return std::ranges::any_of(set.clips, [&](const StripClip& clip) {
            const Track track = track_or_rest(set.rig, *clip.clip, node);
            return std::ranges::any_of(track.corners, [&](double time) {
                return !same_pose({.rotation = track.at(time).rotation},
                                  {.rotation = track.at(0).rotation});
            });
        });
    };
    Affine below = Affine::Identity();
    for (int node = set.bone; node != no_node; node = set.rig.nodes[node].parent) {
        if (turns(node)) {
            const Vec3 wrist = below.inverse().translation();
            return wrist.allFinite() ? wrist : Vec3::Zero();
        }
        below = to_matrix(track_or_rest(set.rig, *set.clips.front().clip, node).at(0)) * below;
    }
    return Vec3::Zero();
}

} // namespace

Affine without_size(const Affine& matrix) {
    const Vec3 lengths = axis_lengths(matrix);
    const double volume = matrix.linear().determinant();
    constexpr double flattest = 1e-6;
    if (std::abs(volume) <= flattest * lengths.prod()) {
        return to_matrix({matrix.translation(), to_transform(matrix).rotation});
    }
    return Affine(matrix).scale(std::copysign(3 / lengths.sum(), volume));
}

Limb choose_limb(const StripSet& set, std::size_t count) {
    Limb limb{.wrist = find_wrist(set), .unit = rest_scale(set.rig, set.bone).cwiseInverse()};
    limb.unit.x() *= rest_matrix(set.rig, set.bone).linear().determinant() < 0 ? -1 : 1;
    const std::vector<int> nodes = ancestors_of(set);
    std::vector<FramePoses> frames;
    double reach = 0;
    for (const StripClip& clip : set.clips) {
        reach = std::max(reach, clip.size);
        const Motion motion = make_motion(set.rig, *clip.clip, nodes, set.space);
        // A copy leads to the head, and an undoing starts at the wrist.
        const Strip& strip = clip.strips.front();
        const double tied = std::min(strip.tied_until, clip.keys.back());
        const Vec3 head = to_matrix(to_joint(strip.head_at(tied), 0)) * set.head_pivot;
        const Vec3 on_bone = motion.at(tied).back().inverse() * head;
        const Vec3 end = set.embedded || !on_bone.allFinite() ? limb.wrist : on_bone;
        const auto poses_at = [&](double time) {
            std::vector<Affine> poses = motion.at(time);
            poses.push_back(Affine(poses.back()).translate(end));
            poses.insert(poses.begin(), Affine::Identity());
            return mapped(poses, without_size);
        };
        for (const Span& frame : fastest_frames(set, clip, motion)) {
            frames.push_back({poses_at(frame.from), poses_at(mix(frame.from, frame.to, 0.5)),
                              poses_at(frame.to)});
        }
    }
    std::map<std::pair<std::size_t, std::size_t>, double> known;
    const auto error = [&](std::size_t upper, std::size_t lower) {
        const auto entry = known.try_emplace({upper, lower});
        return entry.second ? entry.first->second = skipping_error(frames, upper, lower, reach)
                            : entry.first->second;
    };
    std::vector<std::size_t> kept = tabulate(nodes.size() + 2, std::identity());
    while (kept.size() > count + 2) {
        std::vector<double> losses;
        for (std::size_t at = 1; at + 1 < kept.size(); ++at) {
            const double loss = error(kept[at - 1], kept[at + 1]) - error(kept[at - 1], kept[at]) -
                                error(kept[at], kept[at + 1]);
            // Metres. Smaller losses are made equal, so that rounding cannot choose among them.
            constexpr double least_loss = 1e-5;
            losses.push_back(std::max(loss, least_loss));
        }
        kept.erase(kept.begin() + 1 + (std::ranges::min_element(losses) - losses.begin()));
    }
    for (const std::size_t at : std::span(kept).subspan(1, kept.size() - 2)) {
        limb.nodes.push_back(nodes[at - 1]);
    }
    limb.nodes.push_back(set.bone);
    return limb;
}

std::size_t links_for(const StripSet& set, std::size_t joints) {
    // Seven links hold a human arm to a millimetre. What four leave undone, the fit takes up.
    const std::size_t useful = set.embedded ? 4 : 7;
    // The smallest skin has none, and after that they get a share of each joint more.
    constexpr std::size_t smallest = 2 + fewest_deformers;
    return std::min({(std::max(joints, smallest) - smallest) / (set.embedded ? 3 : 2), useful,
                     ancestors_of(set).size()});
}

} // namespace trailbake
