#include "trailbake/write/new_clip.h"

#include "trailbake/core/files.h"
#include "trailbake/playback/skinned.h"
#include "trailbake/write/gltf_animation.h"

namespace trailbake {
namespace {

constexpr const char* motion_key = "trailbake_motion";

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

/// Tells one motion from another, whatever tolerance it is keyed at.
std::string motion_hash(const Clip& clip, std::span<const int> nodes) {
    constexpr int looks = 61;
    Floats numbers{narrow(clip.duration)};
    for (const int node : nodes) {
        const std::optional<Track> track = clip.track(node);
        for (int look = 0; track && look <= looks; ++look) {
            append_floats(numbers, to_matrix(track->at(clip.duration * look / looks)).matrix());
        }
    }
    return content_hash(bytes_of(numbers));
}

/// Whether an effect's keys are in the animation. A hidden effect has only one key.
bool plays_effect(const GltfJson& json, const GltfJson& animation, const std::string& own) {
    const GltfJson& samplers = gltf_array(animation, "samplers");
    return std::any_of(samplers.begin(), samplers.end(), [&](const GltfJson& sampler) {
        const GltfJson& times = json.at("accessors").at(gltf_size(sampler, "input"));
        return owner_of(times) != own && gltf_size(times, "count") > 1;
    });
}

} // namespace

std::string new_clip_owner(const Clip& clip) {
    return "clip/" + clip.name;
}

std::string free_clip_name(const GltfFile& character, const Clip& clip) {
    const GltfJson& animations = gltf_array(character.json, "animations");
    const bool taken =
        std::any_of(animations.begin(), animations.end(), [&](const GltfJson& animation) {
            return animation.value("name", "") == clip.name &&
                   owner_of(animation) != new_clip_owner(clip);
        });
    return taken ? clip.name + "_edited" : clip.name;
}

std::size_t animation_for_new_clip(GltfDocument& document, const Clip& clip) {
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

void add_new_clip(GltfDocument& document, std::size_t animation, const Rig& rig, const Clip& clip,
                  std::span<const int> nodes, double tolerance) {
    document.owner = new_clip_owner(clip);
    GltfJson& target = document.json["animations"][animation];
    const std::string hash = motion_hash(clip, nodes);
    if (target["extras"][motion_key] != hash &&
        plays_effect(document.json, target, document.owner)) {
        fail("another effect is embedded in the clip '{}', which holds a different motion. Give "
             "this "
             "one its own --clip-name, or embed both again into the original character",
             clip.name);
    }
    target["extras"][motion_key] = hash;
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
        if (GltfJson& json = document.json["nodes"][targets.back()]; json.contains("matrix")) {
            set_transform(json, rig.nodes[node].rest);
        }
    }
    if (!targets.empty()) {
        add_joint_channels(document, target, keys, targets);
    }
}

} // namespace trailbake
