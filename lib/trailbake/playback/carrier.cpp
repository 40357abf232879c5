#include "trailbake/playback/carrier.h"

#include <map>
#include <numeric>
#include <utility>

#include "trailbake/core/hot.h"

namespace trailbake {
namespace {

/// Metres. A joint that gains less is left out.
constexpr double least_gain = 2e-5;

Transform rigid_part(const Affine& matrix) {
    const Transform whole = to_transform(matrix);
    return {whole.translation, whole.rotation};
}

Transform relative_to(const Transform& parent, const Transform& child) {
    const Quat back = parent.rotation.conjugate();
    return {back * (child.translation - parent.translation), back * child.rotation};
}

/// The most by which two rigid transforms move a point within `reach` differently.
double rigid_distance(const Transform& left, const Transform& right, double reach) {
    const Vec4 turn = on_side_of(left.rotation, right.rotation).coeffs() - left.rotation.coeffs();
    return distance(left.translation, right.translation) + 2 * turn.norm() * reach;
}

/// The world and then each ancestor, at the start, the middle and the end of a frame.
using FramePoses = std::array<Links, 3>;

/// The error of one joint that stands for all the links from the ancestor `upper` to `lower`.
TRAILBAKE_HOT double skipping_error(const std::vector<FramePoses>& frames, std::size_t upper,
                                    std::size_t lower, double reach) {
    double worst = 0;
    for (const FramePoses& poses : frames) {
        const auto link = [&](int at) { return relative_to(poses[at][upper], poses[at][lower]); };
        const double lever =
            reach + distance(poses[1][lower].translation, poses[1].back().translation);
        worst = std::max(worst, rigid_distance(mix(link(0), link(2), 0.5), link(1), lever));
    }
    return worst;
}

std::vector<FramePoses> frame_poses(const Rig& rig, const std::vector<int>& nodes, int space,
                                    std::span<const CarriedClip> clips) {
    std::vector<FramePoses> frames;
    for (const CarriedClip& carried : clips) {
        const Motion motion = make_motion(rig, *carried.clip, nodes, space);
        const auto poses_at = [&](double time) {
            Links poses{Transform()};
            std::ranges::transform(motion.at(time), std::back_inserter(poses), rigid_part);
            return poses;
        };
        // A long clip is judged by a part of its frames.
        constexpr std::size_t most_frames = 256;
        const std::vector<double>& times = carried.frames;
        for (std::size_t end = 1; end < times.size(); end += 1 + times.size() / most_frames) {
            const Span frame{times[end - 1], times[end]};
            if (times_within(motion.steps, {frame.from - step_margin, frame.to + step_margin})
                    .empty()) {
                frames.push_back({poses_at(frame.from), poses_at(mix(frame.from, frame.to, 0.5)),
                                  poses_at(frame.to)});
            }
        }
    }
    return frames;
}

} // namespace

std::vector<int> choose_carrier(const Rig& rig, int bone, int space,
                                std::span<const CarriedClip> clips, double reach,
                                std::size_t most) {
    if (most == 0) {
        return {};
    }
    std::vector<int> nodes = make_skeleton(rig, {bone}).nodes;
    std::erase_if(nodes, [&](int node) {
        return node != bone && space != no_node && is_within(rig, space, node);
    });
    const std::vector<FramePoses> frames = frame_poses(rig, nodes, space, clips);
    std::map<std::pair<std::size_t, std::size_t>, double> known;
    const auto error = [&](std::size_t upper, std::size_t lower) {
        const auto entry = known.try_emplace({upper, lower});
        return entry.second ? entry.first->second = skipping_error(frames, upper, lower, reach)
                            : entry.first->second;
    };
    std::vector<std::size_t> kept(nodes.size() + 1);
    std::iota(kept.begin(), kept.end(), 0);
    while (kept.size() > 2) {
        std::vector<double> gains;
        for (std::size_t at = 1; at + 1 < kept.size(); ++at) {
            const double gain =
                error(kept[at - 1], kept[at + 1]) -
                std::max(error(kept[at - 1], kept[at]), error(kept[at], kept[at + 1]));
            // Gains too small to matter are made equal, so that rounding cannot choose among them.
            gains.push_back(std::max(gain, least_gain));
        }
        const auto least = std::min_element(gains.begin(), gains.end());
        if (*least > least_gain && kept.size() - 1 <= most) {
            break;
        }
        kept.erase(kept.begin() + 1 + (least - gains.begin()));
    }
    std::vector<int> carrier(kept.size() - 1);
    std::transform(kept.begin() + 1, kept.end(), carrier.begin(),
                   [&](std::size_t at) { return nodes[at - 1]; });
    return carrier;
}

Links carrier_links(const std::vector<Affine>& nodes) {
    Links links;
    links.reserve(nodes.size());
    Transform above;
    for (const Affine& node : nodes) {
        const Transform own = rigid_part(node);
        links.push_back(relative_to(std::exchange(above, own), own));
    }
    return links;
}

// A link is a move and then a turn, so its inverse is a turn and then a move. Each move goes with
// the turn of the next link up, which keeps both as linear in time as they were.
Links undoing_links(const Links& links) {
    Links undoing(links.empty() ? 0 : links.size() + 1);
    for (std::size_t index = 0; index < links.size(); ++index) {
        const Transform& link = links[links.size() - 1 - index];
        undoing[index].rotation = link.rotation.conjugate();
        undoing[index + 1].translation = -link.translation;
    }
    return undoing;
}

Affine product_of(const Links& links) {
    Affine product = Affine::Identity();
    for (const Transform& link : links) {
        product = product * to_matrix(link);
    }
    return product;
}

std::vector<double> adaptive_carrier_times(const Motion& motion, Span span,
                                           std::vector<double> required, double reach,
                                           double tolerance) {
    const auto error = [reach](const Links& from, const Links& to, double fraction,
                               const Links& actual) {
        double sum = 0;
        double lever = reach;
        for (std::size_t index = actual.size(); index-- > 0;) {
            sum += rigid_distance(mix(from[index], to[index], fraction), actual[index], lever);
            lever += actual[index].translation.norm();
        }
        return sum;
    };
    const auto at = [&](double time) { return carrier_links(motion.at(time)); };
    std::vector<double> times;
    for (const auto& key :
         fit_keys(make_breaks(span, motion.corners, std::move(required)), at, tolerance, error)) {
        times.push_back(key.time);
    }
    return times;
}

void add_link_tracks(Animation& animation, std::span<const double> times,
                     const std::function<Links(double)>& at) {
    std::vector<JointKeys> tracks;
    for (const double time : times) {
        const Links links = at(time);
        tracks.resize(links.size());
        for (std::size_t index = 0; index < links.size(); ++index) {
            tracks[index].push_back({time, links[index]});
        }
    }
    for (const JointKeys& keys : tracks) {
        add_track(animation, without_holds(keys));
    }
}

} // namespace trailbake
