#include "trailbake/review/page/rebuilt.h"

#include "trailbake/anim/motion.h"
#include "trailbake/playback/skinned.h"
#include "trailbake/write/gltf_animation.h"
#include "trailbake/write/gltf_mesh.h"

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
    std::vector<Transform> locals(rig.nodes.size());
    std::ranges::transform(rig.nodes, locals.begin(), &Node::rest);
    locals = as_plain_locals(skeleton, std::move(locals));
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

/// Every part gets a skin, since its one inverse bind matrix can place a rigid mesh too.
void add_skinned_part(GltfDocument& document, const Primitive& part) {
    Baked baked{Playback::skinned, part.mesh, material_of(part.look)};
    baked.mesh.influences = part.influences.empty()
                                ? std::vector<Influence>(part.mesh.positions.size())
                                : part.influences.front();
    for (Influence& influence : baked.mesh.influences) {
        influence.weights /= influence.weights.sum();
    }
    Floats binds;
    for (const Affine& bind : part.inverse_binds) {
        append_floats(binds, Eigen::Projective3d(bind).matrix());
    }
    GltfJson skin{{"joints", part.joints},
                  {"inverseBindMatrices", add_floats(document, binds, 16)}};
    GltfJson node{{"mesh", add_mesh(document, baked, part.name)}};
    node["skin"] = add_object(document, "skins", std::move(skin));
    if (part.effect) {
        node["extras"][extras_key] = part.name;
    }
    const std::size_t index = add_object(document, "nodes", std::move(node));
    document.json["scenes"][0]["nodes"].push_back(index);
}

void add_sampled_clip(GltfDocument& document, const Rig& rig, const Skeleton& skeleton,
                      const Clip& clip) {
    check_clip_length(clip);
    std::vector<Track> tracks;
    tracks.reserve(rig.nodes.size());
    for (const int node : skeleton.nodes) {
        tracks.push_back(track_or_rest(rig, clip, node));
    }
    std::vector<JointKeys> keys(tracks.size());
    std::vector<Transform> locals(tracks.size());
    for (const double time : time_grid({0, clip.duration}, clip.frame_rate)) {
        std::ranges::transform(tracks, locals.begin(),
                               [&](const Track& track) { return track.at(time); });
        locals = as_plain_locals(skeleton, std::move(locals));
        for (std::size_t node = 0; node < keys.size(); ++node) {
            keys[node].push_back({time, locals[node]});
        }
    }
    Animation animation{clip.name, clip.duration};
    for (const JointKeys& node : keys) {
        add_track(animation, node);
    }
    const std::size_t index = add_object(document, "animations", {{"name", clip.name}});
    const std::vector<std::size_t> nodes(skeleton.nodes.begin(), skeleton.nodes.end());
    add_joint_channels(document, document.json["animations"][index], animation, nodes);
}

} // namespace

Material material_of(const Surface& look) {
    return {look.lit,
            look.alpha_mode == AlphaMode::blend,
            look.double_sided,
            look.color,
            look.texture ? encode_png(*look.texture) : Bytes(),
            look.wraps[0] == Wrap::repeat};
}

Bytes rebuilt_glb(const PlayedFile& file) {
    const Rig& rig = file.scene.rig;
    std::vector<int> all(rig.nodes.size());
    std::iota(all.begin(), all.end(), 0);
    const Skeleton skeleton = make_skeleton(rig, all);
    GltfDocument document;
    document.json["asset"]["version"] = "2.0";
    document.json["scene"] = 0;
    add_rig_nodes(document, rig, skeleton);
    for (const Primitive& part : file.parts) {
        add_skinned_part(document, part);
    }
    for (const Clip& clip : file.scene.clips) {
        add_sampled_clip(document, rig, skeleton, clip);
    }
    return serialise(std::move(document), true);
}

} // namespace trailbake
