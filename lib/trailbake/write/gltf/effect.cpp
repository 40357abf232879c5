#include "trailbake/write/gltf/effect.h"

namespace trailbake {
namespace {

GltfJson effect_node(const std::string& effect, const std::string& name) {
    return {{"name", name}, {"extras", {{extras_key, effect}}}};
}

std::size_t add_node(GltfDocument& document, GltfJson node, std::optional<std::size_t> parent,
                     const Placement& placement) {
    const std::size_t index = add_object(document, "nodes", std::move(node));
    if (parent) {
        document.json["nodes"][*parent]["children"].push_back(index);
        return index;
    }
    for (const std::size_t scene : placement.scenes) {
        document.json["scenes"][scene]["nodes"].push_back(index);
    }
    return index;
}

void append_inverse(Floats& floats, const Affine& matrix) {
    append_floats(floats, Eigen::Projective3d(matrix.inverse()).matrix());
}

/// Returns the joints that move, and gives `mesh_node` its skin. Unreal builds a skeleton only from
/// joints that hang from joints, so all are below one.
std::vector<std::size_t> add_skin(GltfDocument& document, const Baked& baked,
                                  const std::string& name, const Placement& placement,
                                  GltfJson& mesh_node) {
    const std::size_t root =
        add_node(document, effect_node(name, name + "_root"), placement.parent, placement);
    std::vector<std::size_t> joints;
    Floats inverse_binds;
    for (const Joint& joint : baked.joints) {
        GltfJson node = effect_node(name, joint_name(name, joint, joints.size()));
        set_transform(node, joint.rest);
        if (!document.owner.empty() && hides_effect(baked, joints.size())) {
            node["extras"][hidden_key] = narrow(hidden_scale / placement.parent_scale);
        }
        joints.push_back(add_node(document, std::move(node),
                                  joint.parent == no_node ? root : joints[joint.parent],
                                  placement));
        append_inverse(inverse_binds, joint.bind);
    }
    const bool has_size = placement.parent_rest.linear().determinant() != 0;
    append_inverse(inverse_binds, has_size ? placement.parent_rest : Affine::Identity());
    GltfJson skin{{"name", name}, {"joints", joints}, {"skeleton", root}};
    skin["joints"].push_back(root);
    skin["inverseBindMatrices"] = add_floats(document, inverse_binds, 16);
    mesh_node["skin"] = add_object(document, "skins", std::move(skin));
    return joints;
}

void add_morph_keys(GltfDocument& document, const Baked& baked, std::size_t node,
                    std::span<const std::size_t> animations) {
    const bool hides = !document.owner.empty();
    std::array<std::size_t, 2> shown{};
    if (hides) {
        document.json["nodes"][node]["extras"][hidden_key] = hidden_scale;
        // Godot drops a key that equals the rest pose, so the two differ by more than its epsilon.
        document.json["nodes"][node]["scale"] = std::vector(3, 3 * hidden_scale);
        shown = add_scale_key(document, 1);
    }
    for (std::size_t index = 0; index < animations.size(); ++index) {
        GltfJson& target = document.json["animations"][animations[index]];
        const Animation& animation = baked.animations[index];
        // Each frame shows one target, the next after that of the frame before.
        Floats times;
        Floats weights(animation.frame_times.size() * baked.targets.size());
        for (const double time : animation.frame_times) {
            weights[times.size() * (baked.targets.size() + 1) + animation.first_target] = 1;
            times.push_back(narrow(time));
        }
        const std::size_t input = add_floats(document, times, 1);
        add_channels(target, input, add_floats(document, weights, 1), {&node, 1}, "weights");
        if (hides) {
            add_channels(target, shown[0], shown[1], {&node, 1}, "scale");
        }
    }
}

} // namespace

void add_effect(GltfDocument& document, Baked baked, const std::string& name,
                const Placement& placement, std::span<const std::size_t> animations) {
    add_bounds_triangle(baked, placement.parent ? &placement.parent_rest : nullptr);
    GltfJson node = effect_node(name, name);
    node["mesh"] = add_mesh(document, baked.mesh, name,
                            add_material(document, baked.material, name), baked.targets);
    if (baked.playback != Playback::skinned) {
        const std::size_t index = add_node(document, std::move(node), placement.parent, placement);
        if (baked.playback == Playback::morph) {
            add_morph_keys(document, baked, index, animations);
        }
        return;
    }
    const std::vector<std::size_t> joints = add_skin(document, baked, name, placement, node);
    // A skinned mesh ignores its parents, and the validator warns if it has any.
    add_node(document, std::move(node), std::nullopt, placement);
    const std::vector<KeyedParts> keyed = keyed_parts(baked);
    for (std::size_t index = 0; index < animations.size(); ++index) {
        add_joint_channels(document, document.json["animations"][animations[index]],
                           baked.animations[index], joints, keyed);
    }
}

Bytes write_gltf(EffectFile&& effect, bool binary) {
    GltfDocument document;
    document.json["asset"] = {{"version", "2.0"}, {"generator", "trailbake"}};
    document.json["asset"]["extras"][extras_key] = to_gltf_json(effect.metadata);
    document.json["scene"] = 0;
    const auto animations = mapped(effect.baked.animations, [&](const Animation& animation) {
        return add_object(document, "animations", {{"name", animation.name}});
    });
    if (effect.nodes.empty()) {
        add_effect(document, std::move(effect.baked), effect.name, {}, animations);
    } else {
        const std::size_t material = add_material(document, effect.baked.material, effect.name);
        for (const PackNode& part : effect.nodes) {
            GltfJson node = effect_node(effect.name, part.name);
            node["mesh"] = add_mesh(document, part.mesh, part.name, material);
            add_node(document, std::move(node), std::nullopt, {});
        }
    }
    return serialise(std::move(document), binary);
}

} // namespace trailbake
