#include "trailbake/anim/motion.h"
#include "trailbake/playback/skinned.h"
#include "trailbake/review/page/model.h"
#include "trailbake/review/picture/encode.h"
#include "trailbake/write/gltf/effect.h"

#include <numeric>

namespace trailbake {
namespace {

/// The same pose for nodes that all take their parent's whole matrix, as glTF's do.
std::vector<Transform> as_plain_locals(const Skeleton& skeleton, std::vector<Transform> locals) {
    const std::vector<Affine> world = to_world_pose(skeleton, locals);
    for (std::size_t slot = 0; slot < locals.size(); ++slot) {
        const int parent = skeleton.parents[slot];
        if (parent != no_node && skeleton.inherits[slot] != Inherit::matrix &&
            world[parent].linear().determinant() != 0) {
            locals[slot] = to_transform(world[parent].inverse() * world[slot]);
        }
    }
    return locals;
}

/// Node i of the rig becomes node i of the document. One more, their root, holds the unit and axes.
void add_rig_nodes(GltfDocument& document, const Rig& rig, const Skeleton& skeleton) {
    std::vector<Transform> locals = as_plain_locals(skeleton, mapped(rig.nodes, &Node::rest));
    locals.push_back(to_transform(rig.to_world));
    for (const Transform& local : locals) {
        GltfJson node = GltfJson::object();
        set_transform(node, local);
        add_object(document, "nodes", std::move(node));
    }
    for (std::size_t node = 0; node < rig.nodes.size(); ++node) {
        const int parent = rig.nodes[node].parent;
        document.json["nodes"][parent == no_node ? rig.nodes.size() : parent]["children"].push_back(
            node);
    }
    document.json["scenes"][0]["nodes"].push_back(rig.nodes.size());
}

Material material_of(const Surface& surface) {
    return {surface.lit,
            surface.alpha_mode,
            surface.double_sided,
            surface.color,
            surface.texture ? encode_picture(*surface.texture) : Bytes(),
            surface.wraps[0] == Wrap::repeat,
            surface.glow};
}

/// Every part gets a skin, since its one inverse bind matrix can place a rigid mesh too. Returns
/// its node.
std::size_t add_skinned_part(GltfDocument& document, const Primitive& part) {
    Baked baked{Playback::skinned, part.mesh, material_of(part.surface)};
    const std::size_t material = add_material(document, baked.material, part.name);
    if (part.effect && !part.mesh.births.empty()) {
        // A player draws it, and takes no skin.
        const std::size_t index =
            add_object(document, "nodes",
                       {{"name", part.name},
                        {"mesh", add_mesh(document, part.mesh, part.name, material)},
                        {"extras", {{extras_key, part.name}}}});
        document.json["nodes"][part.node]["children"].push_back(index);
        return index;
    }
    baked.mesh.influences = part.influences.empty()
                                ? std::vector<Influence>(part.mesh.positions.size())
                                : part.influences.front();
    for (Influence& influence : baked.mesh.influences) {
        influence.weights /= influence.weights.sum();
    }
    for (std::size_t target = 0; part.effect && target < part.position_targets.size(); ++target) {
        baked.targets.push_back({part.position_targets[target]});
    }
    Floats binds;
    for (const Affine& bind : part.inverse_binds) {
        append_floats(binds, Eigen::Projective3d(bind).matrix());
    }
    GltfJson skin{{"joints", part.joints},
                  {"inverseBindMatrices", add_floats(document, binds, 16)}};
    GltfJson node{{"name", part.name},
                  {"mesh", add_mesh(document, baked.mesh, part.name, material, baked.targets)}};
    node["skin"] = add_object(document, "skins", std::move(skin));
    if (part.effect) {
        node["extras"][extras_key] = part.name;
    }
    const std::size_t index = add_object(document, "nodes", std::move(node));
    document.json["scenes"][0]["nodes"].push_back(index);
    return index;
}

void add_weight_keys(GltfDocument& document, const MorphTrack& track, std::size_t targets,
                     std::size_t node) {
    Floats times;
    Floats weights(track.times.size() * targets);
    for (const double time : track.times) {
        for (const auto& [target, weight] : track.at(time)) {
            weights[times.size() * targets + target] += narrow(weight);
        }
        times.push_back(narrow(time));
    }
    const std::size_t input = add_floats(document, times, 1);
    add_channels(document.json["animations"].back(), input, add_floats(document, weights, 1),
                 {&node, 1}, "weights");
}

void add_sampled_clip(GltfDocument& document, const Rig& rig, const Skeleton& skeleton,
                      const Clip& clip) {
    check_clip_length(clip);
    const std::vector<Track> tracks = tracks_of(rig, clip, skeleton);
    std::vector<JointKeys> keys(tracks.size());
    std::vector<double> times = time_grid({0, clip.duration}, clip.frame_rate);
    for (const Track& track : tracks) {
        append(times, times_within(track.corners, {0, clip.duration}));
    }
    sort_times(times);
    for (const double time : times) {
        const auto locals = as_plain_locals(
            skeleton, mapped(tracks, [&](const Track& track) { return track.at(time); }));
        for (std::size_t node = 0; node < keys.size(); ++node) {
            keys[node].push_back({time, locals[node]});
        }
    }
    Animation animation{clip.name, clip.duration};
    for (const JointKeys& node : keys) {
        add_track(animation, without_holds(node));
    }
    const std::size_t index = add_object(document, "animations", {{"name", clip.name}});
    const std::vector<std::size_t> nodes(skeleton.nodes.begin(), skeleton.nodes.end());
    add_joint_channels(document, document.json["animations"][index], animation, nodes);
}

} // namespace

Bytes rebuilt_glb(const PlayedFile& file) {
    const Rig& rig = file.scene.rig;
    const Skeleton skeleton = make_skeleton(rig, every_node(rig));
    GltfDocument document;
    document.json["asset"]["version"] = "2.0";
    document.json["scene"] = 0;
    add_rig_nodes(document, rig, skeleton);
    const auto nodes =
        mapped(file.parts, [&](const Primitive& part) { return add_skinned_part(document, part); });
    for (std::size_t clip = 0; clip < file.scene.clips.size(); ++clip) {
        add_sampled_clip(document, rig, skeleton, file.scene.clips[clip]);
        for (std::size_t index = 0; index < nodes.size(); ++index) {
            if (const Primitive& part = file.parts[index];
                part.effect && file.morphs[clip].contains(part.node)) {
                add_weight_keys(document, file.morphs[clip].at(part.node),
                                part.position_targets.size(), nodes[index]);
            }
        }
    }
    return serialise(std::move(document), true);
}

} // namespace trailbake
