#include "trailbake/write/new_clip.h"

#include "trailbake/playback/skinned.h"
#include "trailbake/write/gltf_animation.h"

namespace trailbake {
namespace {

/// Metres from a joint to the farthest thing that it moves, such as the tip of a sword.
constexpr double limb_reach = 2;

/// Errors add up along a limb, though seldom all in one direction.
constexpr double share_of_tolerance = 0.25;

JointKeys fit_node(const Rig& rig, int node, const Track& track, double duration,
                   double tolerance) {
    const Vec3 reach = Vec3::Constant(limb_reach).cwiseQuotient(rest_scale(rig, node));
    const std::array<Vec3, 3> points{Vec3(reach.x(), 0, 0), Vec3(0, reach.y(), 0),
                                     Vec3(0, 0, reach.z())};
    std::vector<double> around_steps;
    for (const double step : track.steps) {
        around_steps.insert(around_steps.end(), {step - step_margin, step, step + step_margin});
    }
    const int parent = rig.nodes[node].parent;
    const double unit = parent == no_node ? 1 : rest_scale(rig, parent).maxCoeff();
    return fit_joint(make_breaks({0, duration}, track.corners, around_steps), track.at, points,
                     tolerance * share_of_tolerance / unit);
}

} // namespace

std::string new_clip_owner(const Clip& clip) {
    return "clip/" + clip.name;
}

std::size_t animation_for_new_clip(Document& document, const Clip& clip) {
    const GltfJson& animations = gltf_array(document.json, "animations");
    for (std::size_t index = 0; index < animations.size(); ++index) {
        if (owner_of(animations[index]) == new_clip_owner(clip)) {
            return index;
        }
        if (animations[index].value("name", "") == clip.name) {
            fail("the motion is not one of the character's own clips, so --embed adds it as a new "
                 "one, but the name '{}' is taken. Give another with --clip-name",
                 clip.name);
        }
    }
    document.owner = new_clip_owner(clip);
    return add_object(document, "animations", {{"name", clip.name}});
}

void add_new_clip(Document& document, std::size_t animation, const Rig& rig, const Clip& clip,
                  std::span<const int> nodes, double tolerance) {
    document.owner = new_clip_owner(clip);
    Animation keys;
    std::vector<std::size_t> targets;
    for (const int node : nodes) {
        const std::optional<Track> track = clip.track(node);
        if (!track) {
            continue;
        }
        add_track(keys, fit_node(rig, node, *track, clip.duration, tolerance));
        targets.push_back(rig.nodes[node].number);
        // glTF cannot animate a node that is given by a matrix.
        if (GltfJson& target = document.json["nodes"][targets.back()]; target.contains("matrix")) {
            set_transform(target, rig.nodes[node].rest);
        }
    }
    if (!targets.empty()) {
        add_joint_channels(document, document.json["animations"][animation], keys, targets);
    }
}

} // namespace trailbake
