#include "trailbake/rope/skin.h"

#include "trailbake/playback/decode.h"
#include "trailbake/playback/skinned.h"

#include <map>
#include <numeric>

// The joints are the control points of a cubic B-spline along the rope, and the engine's own
// skinning evaluates it. The spline is clamped, so the first and last rings have a joint each.

namespace trailbake::rope {
namespace {

constexpr std::size_t fewest_joints = 4;
constexpr std::size_t most_joints = 255; ///< With the one that holds the bounds: Bevy's limit.

/// The tolerance is shared between too few joints and too few keys.
constexpr double key_share = 0.5;

/// With a joint for each row the keys have it all, less a margin for jolts between probes.
constexpr double sole_key_share = 0.7;

/// A share of the width. Keys add a little to it, and the whole must stay under a twentieth.
constexpr double width_tolerance = 0.03;

/// Of the tolerance, for the first joint: next to the hand, a gap shows sooner than in the air.
constexpr double start_share = 0.1;

/// Hz: how often a number of joints is tried against the true rope.
constexpr double trial_rate = 240;

/// Where the joints stand along the rope, and how they are weighted.
struct Skin {
    std::vector<double> shares; ///< Of the length. Empty if each row has a joint of its own.
    std::vector<Influence> at_joints;
    std::vector<Transform> bind;
};

/// In spans: knots are even, with four at each end.
double knot(std::size_t index, std::size_t joints) {
    return std::clamp(static_cast<double>(index) - 3, 0.0, static_cast<double>(joints - 3));
}

/// By the Cox-de Boor recurrence.
Influence clamped_influence(double share, std::size_t joints) {
    const double position = saturate(share) * static_cast<double>(joints - 3);
    const std::size_t span = std::min(static_cast<std::size_t>(position), joints - 4);
    std::array<double, 4> weights{1};
    for (std::size_t degree = 1; degree <= 3; ++degree) {
        double carried = 0;
        for (std::size_t index = 0; index < degree; ++index) {
            const double low = knot(span + 4 + index - degree, joints);
            const double high = knot(span + 4 + index, joints);
            const double part = weights[index] / (high - low);
            weights[index] = carried + (high - position) * part;
            carried = (position - low) * part;
        }
        weights[degree] = carried;
    }
    Influence influence;
    for (std::size_t index = 0; index < 4; ++index) {
        const double weight = narrow(weights[index]);
        influence.weights[static_cast<Eigen::Index>(index)] = weight;
        // The specification wants joint 0 wherever a weight is 0.
        influence.joints[index] = static_cast<std::uint16_t>(weight > 0 ? span + index : 0);
    }
    return influence;
}

/// The rope's frames at the joints' places.
std::vector<Transform> frames_at_joints(const Rows& rows, const Skin& skin, const Pose& pose) {
    const Spline spline = spline_through(pose, rows.shape);
    const std::vector<Station> stations = row_stations(rows, spline, pose.normal);
    if (skin.shares.empty()) {
        return row_frames(rows, spline, stations);
    }
    std::vector<Transform> frames;
    frames.reserve(skin.shares.size());
    for (const double share : skin.shares) {
        const KeyPosition place = locate(rows.alongs, share * rows.alongs.back());
        const Station& before = stations[place.index];
        const Station& after = stations[place.next];
        const double parameter =
            mix(rows.parameters[place.index], rows.parameters[place.next], place.fraction);
        const Vec3 tangent =
            unit_or(mix(before.tangent, after.tangent, place.fraction), before.tangent);
        frames.push_back(to_transform(
            Station{point_at(spline, parameter), tangent,
                    perpendicular(tangent, mix(before.normal, after.normal, place.fraction))}));
    }
    return frames;
}

/// Skinning averages its joints, and so misses a bend. Each pass moves every joint by the miss at
/// its own place, which brings the skinned centre line onto the true one.
std::vector<Transform> joint_poses(const Rows& rows, const Skin& skin, const Pose& pose) {
    constexpr int passes = 4;
    std::vector<Transform> joints = frames_at_joints(rows, skin, pose);
    const std::size_t count = skin.shares.size();
    std::vector<Vec3> wanted(count);
    for (std::size_t joint = 0; joint < count; ++joint) {
        wanted[joint] = joints[joint].translation;
        for (int part = 0; part < 4; ++part) {
            const std::size_t other = skin.at_joints[joint].joints[part];
            const Vec3 arm = skin.bind[joint].translation - skin.bind[other].translation;
            wanted[joint] -= joints[other].rotation *
                             (skin.bind[other].rotation.conjugate() * arm) *
                             skin.at_joints[joint].weights[part];
        }
    }
    std::vector<Vec3> misses(count);
    for (int pass = 0; pass < passes; ++pass) {
        for (std::size_t joint = 0; joint < count; ++joint) {
            const Influence& influence = skin.at_joints[joint];
            misses[joint] = Vec3::Zero();
            for (int part = 0; part < 4; ++part) {
                misses[joint] += (wanted[joint] - joints[influence.joints[part]].translation) *
                                 influence.weights[part];
            }
        }
        for (std::size_t joint = 0; joint < count; ++joint) {
            joints[joint].translation += misses[joint];
        }
    }
    return joints;
}

Skin make_skin(const Rows& rows, const Pose& bind, std::size_t joints) {
    Skin skin;
    for (std::size_t joint = 0; joint < joints && joints != rows.alongs.size(); ++joint) {
        // The Greville abscissa: about where the joint's weight peaks.
        const double place =
            (knot(joint + 1, joints) + knot(joint + 2, joints) + knot(joint + 3, joints)) / 3;
        skin.shares.push_back(place / static_cast<double>(joints - 3));
        skin.at_joints.push_back(clamped_influence(skin.shares.back(), joints));
    }
    skin.bind = frames_at_joints(rows, skin, bind);
    return skin;
}

Baked bind_mesh(const Rows& rows, const Skin& skin) {
    Baked baked{Playback::skinned, rows.mesh};
    baked.mesh.influences.reserve(rows.row_of_vertex.size());
    for (const std::size_t row : rows.row_of_vertex) {
        baked.mesh.influences.push_back(
            skin.shares.empty()
                ? Influence{{static_cast<std::uint16_t>(row)}}
                : clamped_influence(rows.alongs[row] / rows.alongs.back(), skin.bind.size()));
    }
    baked.joints.reserve(skin.bind.size());
    for (const Transform& joint : skin.bind) {
        baked.joints.push_back({to_matrix(joint), joint});
    }
    return baked;
}

struct Trial {
    const Strand* strand = nullptr;
    double time = 0;
};

/// Whether the skin is close enough in every trial. A trial that fails is tried first next time.
bool passes_trials(const Rows& rows, const Skin& skin, std::vector<Trial>& trials) {
    const Baked baked = bind_mesh(rows, skin);
    std::vector<std::uint32_t> vertices(baked.mesh.positions.size());
    std::iota(vertices.begin(), vertices.end(), 0);
    Animation held;
    held.tracks.reserve(baked.joints.size());
    for (std::size_t joint = 0; joint < baked.joints.size(); ++joint) {
        held.tracks.push_back({{0}, joint});
    }
    for (auto trial = trials.begin(); trial != trials.end(); ++trial) {
        const Pose pose = trial->strand->at(trial->time);
        held.keys = joint_poses(rows, skin, pose);
        const Misfit misfit =
            misfit_of(rows, row_frames(rows, pose), decode_vertices(baked, held, 0, vertices));
        if (misfit.distance > rows.shape.smooth.tolerance * (1 - key_share) ||
            misfit.width > width_tolerance) {
            std::rotate(trials.begin(), trial, trials.end());
            return false;
        }
    }
    return true;
}

std::size_t choose_joint_count(const Rows& rows, const Pose& bind,
                               std::span<const Strand> strands) {
    std::vector<Trial> trials;
    for (const Strand& strand : strands) {
        for (const double time : sample_times(strand, trial_rate)) {
            trials.push_back({&strand, time});
        }
    }
    // A joint for each row is exact, so no more are ever needed.
    const std::size_t most = std::min(rows.alongs.size(), most_joints);
    std::size_t joints = fewest_joints;
    while (joints < most && !passes_trials(rows, make_skin(rows, bind, joints), trials)) {
        joints += joints / 8 + 1;
    }
    return std::min(joints, most);
}

Animation animate_skin(const Rows& rows, const Skin& skin, const Strand& strand) {
    const SmoothOptions& smooth = rows.shape.smooth;
    const std::size_t count = skin.bind.size();
    const double radius = largest_radius(rows.shape.options);
    // On average, the vertices that a joint moves lie about half a span from it along the rope.
    const double arm =
        skin.shares.empty() ? radius : rows.alongs.back() / static_cast<double>(count - 3) / 2;
    const std::array<Vec3, 6> reach{Vec3(radius, 0, 0), Vec3(-radius, 0, 0), Vec3(0, arm, 0),
                                    Vec3(0, -arm, 0),   Vec3(0, 0, radius),  Vec3(0, 0, -radius)};
    // Neighbours that roll apart between their keys thin the rope, however thin it is.
    const double tolerance =
        std::min(smooth.tolerance * (skin.shares.empty() ? sole_key_share : key_share), radius / 8);

    std::vector<JointKeys> tracks(count);
    for (const std::vector<Break>& window : key_windows(strand, smooth.rate)) {
        // Every joint halves the same intervals, so most times are asked for again and again.
        std::map<double, std::vector<Transform>> poses;
        for (std::size_t joint = 0; joint < count; ++joint) {
            const auto at = [&](double time) {
                std::vector<Transform>& pose = poses[time];
                if (pose.empty()) {
                    pose = joint_poses(rows, skin, strand.at(time));
                }
                return pose[joint];
            };
            JointKeys keys = fit_joint(
                window, at, reach,
                joint == 0 ? std::min(tolerance, smooth.tolerance * start_share) : tolerance);
            JointKeys& track = tracks[joint];
            for (std::size_t key = track.empty() ? 0 : 1; key < keys.size(); ++key) {
                Quat& rotation = keys[key].value.rotation;
                rotation =
                    track.empty() ? rotation : on_side_of(track.back().value.rotation, rotation);
                track.push_back(keys[key]);
            }
        }
    }
    Animation animation{.name = strand.name, .duration = strand.duration};
    for (const JointKeys& track : tracks) {
        add_track(animation, track);
    }
    return animation;
}

} // namespace

Baked skin_rope(const Rows& rows, const Pose& bind, std::span<const Strand> strands,
                std::optional<int> joints) {
    const Skin skin = make_skin(rows, bind,
                                joints ? static_cast<std::size_t>(*joints)
                                       : choose_joint_count(rows, bind, strands));
    Baked baked = bind_mesh(rows, skin);
    baked.animations.reserve(strands.size());
    for (const Strand& strand : strands) {
        baked.animations.push_back(animate_skin(rows, skin, strand));
    }
    return baked;
}

} // namespace trailbake::rope
