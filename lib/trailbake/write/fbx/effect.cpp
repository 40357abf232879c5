#include "trailbake/write/fbx/effect.h"

#include "trailbake/import/fbx/marks.h"
#include "trailbake/playback/decode.h"

namespace trailbake::fbx {
namespace {

/// One of the effect's joints in the file's terms.
struct Bone {
    BoundNode node;
    Vec3 stretch = Vec3::Ones(); ///< Its axes in the file, over those of the baked joint.
    double parent_stretch = 1;
    Transform rest;
};

struct Bones {
    std::vector<Bone> joints; ///< The root comes last.
    Hider hider;
};

Id add_model(Builder& file, std::string_view subtype, const std::string& name,
             const Transform& rest, std::vector<Element> properties, Id parent) {
    constexpr int whole_matrix = 1; // As glTF inherits scale. The default differs between readers.
    const NodeKeys values = to_node_keys(plain_node(), {rest});
    std::vector<Element> listed{enum_property("InheritType", whole_matrix),
                                element("P", "DefaultAttributeIndex", "int", "Integer", "", 0)};
    for (std::size_t part = 0; part < values.size(); ++part) {
        const std::string_view property = part_names[keyed_components[part]];
        listed.push_back(vector_property(property, property, values[part].front()));
    }
    properties.insert(properties.begin(), listed.begin(), listed.end());
    const Id model = add_object(file, {"Model", "Model", subtype}, name,
                                {element("Version", 232), property_list(std::move(properties)),
                                 element("Shading", 'T'), element("Culling", "CullingOff")});
    connect(file, model, parent);
    return model;
}

/// Readers cannot tell the rotation of a key with a smaller scale.
constexpr double least_size = 1e-7;

Transform in_file(const Bone& bone, const Transform& pose, double least = least_size) {
    Vec3 scale = pose.scale.cwiseProduct(bone.stretch) / bone.parent_stretch;
    for (int axis = 0; axis < 3; ++axis) {
        // An axis that the bind pose flattens shows nothing, and one size for it saves a curve.
        const bool is_flat = bone.stretch[axis] < 1e-4 * bone.stretch.y();
        scale[axis] = is_flat ? least_size
                              : std::copysign(std::max(std::abs(scale[axis]), least), scale[axis]);
    }
    return {pose.translation / bone.parent_stretch, pose.rotation, scale};
}

/// Blender and Unreal want a bind pose in which no joint is scaled against its parent. So each
/// joint's axes are stretched to the size of the root's, and its keys by as much. That leaves every
/// vertex where it was. A joint with children is stretched evenly, or they would shear.
std::vector<Bone> plan_bones(const Baked& baked, const Site& site) {
    Bone root;
    if (site.parents.empty()) {
        root.stretch = axis_lengths(site.to_file).cwiseInverse();
        root.node.matrix = Affine(site.to_file).scale(root.stretch);
        root.rest = to_transform(root.node.matrix);
    } else {
        root.node.matrix = site.parents.back().matrix;
    }
    const double root_size = axis_lengths(root.node.matrix).y();
    const double size = root_size > 0 ? root_size : 1;
    const std::set<std::size_t> weighted = weighted_joints(baked.mesh);
    std::vector<Bone> bones(baked.joints.size());
    for (std::size_t index = 0; index < bones.size(); ++index) {
        const Joint& joint = baked.joints[index];
        const Affine bind = site.to_file * joint.bind;
        const Vec3 exact = size * axis_lengths(bind).cwiseInverse();
        Bone& bone = bones[index];
        // Godot drops small numbers, so no move is keyed in larger units than the file's own.
        const double even = weighted.contains(index) || index == baked.hider
                                ? exact.y()
                                : std::min(exact.y(), 1 / axis_lengths(site.to_file).y());
        bone.stretch = contains(baked.joints, static_cast<int>(index), &Joint::parent)
                           ? Vec3::Constant(even)
                           : exact;
        bone.parent_stretch = (joint.parent == no_node ? root : bones[joint.parent]).stretch.y();
        bone.node.matrix = Affine(bind).scale(weighted.contains(index) ? bone.stretch : exact);
        bone.rest =
            in_file(bone, joint.rest, std::clamp(joint.rest.scale.minCoeff(), 1e-10, least_size));
    }
    bones.push_back(root);
    return bones;
}

Bones add_bones(Builder& file, const EffectFile& effect, const Site& site) {
    const std::vector<Joint>& joints = effect.baked.joints;
    Bones bones{plan_bones(effect.baked, site)};
    const std::size_t root = joints.size();
    const Bone& hider = bones.joints[effect.baked.hider.value_or(root)];
    const double shrunk =
        effect.baked.hider && site.hiding_scale
            ? in_file(hider, {.scale = Vec3::Constant(*site.hiding_scale)}).scale.y()
            : hidden_scale;
    const auto add_bone = [&](Bone& bone, const std::string& name, Id parent) {
        std::vector<Element> properties{user_text(marks::effect, effect.name)};
        if (site.hiding_scale && &bone == &hider) {
            properties.push_back(user_number(marks::hidden, shrunk));
        }
        bone.node.model =
            add_model(file, "LimbNode", name, bone.rest, std::move(properties), parent);
        const Id attribute = add_object(file, {"NodeAttribute", "NodeAttribute", "LimbNode"}, name,
                                        {element("TypeFlags", "Skeleton")});
        connect(file, attribute, bone.node.model);
    };
    add_bone(bones.joints[root], effect.name + "_root",
             site.parents.empty() ? 0 : site.parents.back().model);
    for (std::size_t index = 0; index < root; ++index) {
        const int parent = joints[index].parent;
        add_bone(bones.joints[index], joint_name(effect.name, joints[index], index),
                 bones.joints[parent == no_node ? root : parent].node.model);
    }
    bones.hider = {hider.node.model, shrunk};
    return bones;
}

/// Not rounded, so that a bind matrix and its inverse, which readers multiply, still cancel.
Element matrix_element(std::string_view name, const Affine& matrix) {
    const Eigen::Matrix4d whole = Eigen::Projective3d(matrix).matrix();
    const auto positive_zero = [](double number) { return number + 0.0; };
    return element(name, mapped(std::span(whole.data(), 16), positive_zero));
}

Affine rounded_bind(const Affine& matrix) {
    Affine rounded = matrix;
    rounded.matrix() =
        matrix.matrix().unaryExpr([](double number) -> double { return narrow(number); });
    // A weapon may be hidden at rest by a scale of 0, and the root, which moves nothing that shows,
    // with it.
    return rounded.linear().determinant() != 0 ? rounded : Affine::Identity();
}

/// A joint without weights gets a cluster too, or importers would leave it out of the skeleton.
void add_skin(Builder& file, const EffectFile& effect, const Bones& bones, Id geometry) {
    std::vector<std::vector<std::int32_t>> vertices(bones.joints.size());
    std::vector<std::vector<double>> weights(bones.joints.size());
    std::int32_t vertex = 0;
    for (const Influence& influence : effect.baked.mesh.influences) {
        for (int slot = 0; slot < 4; ++slot) {
            const std::size_t joint = influence.joints[slot];
            if (influence.weights[slot] == 0) {
                continue;
            }
            if (vertices[joint].empty() || vertices[joint].back() != vertex) {
                vertices[joint].push_back(vertex);
                weights[joint].push_back(0);
            }
            weights[joint].back() += narrow(influence.weights[slot]);
        }
        ++vertex;
    }
    const Id skin = add_object(file, {"Deformer", "Deformer", "Skin"}, effect.name,
                               {element("Version", 101), element("Link_DeformAcuracy", 50.0),
                                element("SkinningType", "Linear")});
    connect(file, skin, geometry);
    for (std::size_t joint = 0; joint < bones.joints.size(); ++joint) {
        std::vector<Element> records{element("Version", 100), element("UserData", "", "")};
        if (!vertices[joint].empty()) {
            append(records,
                   {element("Indexes", vertices[joint]), element("Weights", weights[joint])});
        }
        const Affine bind = rounded_bind(bones.joints[joint].node.matrix);
        append(records, {matrix_element("Transform", bind.inverse()),
                         matrix_element("TransformLink", bind)});
        const Id cluster =
            add_object(file, {"Deformer", "SubDeformer", "Cluster"}, "", std::move(records));
        connect(file, cluster, skin);
        connect(file, bones.joints[joint].node.model, cluster);
    }
}

/// The SDK accepts a bind pose only with the mesh, every joint and all their ancestors.
void add_bind_pose(Builder& file, const std::string& effect, const Site& site, const Bones& bones,
                   Id mesh) {
    std::vector<Element> records{
        element("Type", "BindPose"), element("Version", 100),
        element("NbPoseNodes", static_cast<int>(1 + site.parents.size() + bones.joints.size()))};
    const auto add_node = [&](Id model, const Affine& matrix) {
        records.push_back(
            block(element("PoseNode"),
                  {element("Node", model), matrix_element("Matrix", rounded_bind(matrix))}));
    };
    add_node(mesh, Affine::Identity());
    for (const BoundNode& parent : site.parents) {
        add_node(parent.model, parent.matrix);
    }
    for (const Bone& bone : bones.joints) {
        add_node(bone.node.model, bone.node.matrix);
    }
    add_object(file, {"Pose", "Pose", "BindPose"}, bind_pose_name(effect), std::move(records));
}

/// An axis is keyed in every take or in none, so that no take inherits it from the one before.
void add_joint_keys(Builder& file, const Baked& baked, const Bones& bones, std::size_t joint,
                    const std::vector<Timeline>& timelines, bool hides) {
    const bool is_root = joint == baked.joints.size();
    if (is_root && !hides) {
        return;
    }
    const AxisSet no_axes = AxisSet::Constant(false);
    const AxisSet all_axes = AxisSet::Constant(true);
    const Bone& bone = bones.joints[joint];
    const Transform& rest = bone.rest;
    const NodeKeys resting = to_node_keys(plain_node(), {rest});
    std::array axes{no_axes, no_axes, hides ? all_axes : no_axes};
    std::vector<std::vector<double>> times;
    std::vector<NodeKeys> takes;
    for (const Animation& animation : baked.animations) {
        std::vector<Transform> poses;
        for (const double time : times.emplace_back(frame_times(file, animation.duration))) {
            // A key's own time is a float, and a fast joint is measurably elsewhere at the double.
            poses.push_back(is_root ? rest
                                    : in_file(bone, decode_joint(animation, joint, narrow(time))));
        }
        const NodeKeys& keys = takes.emplace_back(to_node_keys(plain_node(), poses));
        for (std::size_t part = 0; part < keys.size(); ++part) {
            constexpr double noise = 5e-6; // Of floats, after a chain of joints.
            const Vec3& held = resting[part].front();
            for (const Vec3& value : keys[part]) {
                axes[part] = axes[part] || (value - held).array().abs() > noise * held.norm();
            }
        }
    }
    for (std::size_t take = 0; take < takes.size(); ++take) {
        for (std::size_t part = 0; part < axes.size(); ++part) {
            if (axes[part].any()) {
                add_curves(file, timelines[take], bones.joints[joint].node.model,
                           keyed_components[part], times[take], takes[take][part], axes[part]);
            }
        }
    }
}

void add_pack(Builder& file, const EffectFile& pack, const Site& site) {
    const Id material = add_material(file, pack.baked.material, pack.name);
    for (const PackNode& node : pack.nodes) {
        std::vector properties{user_text(marks::effect, pack.name)};
        if (&node == pack.nodes.data()) {
            properties.push_back(user_text(marks::metadata, format_json_line(pack.metadata)));
        }
        const Id mesh = add_model(file, "Mesh", node.name, {}, std::move(properties), 0);
        connect(file, add_geometry(file, node.mesh, site.to_file, node.name), mesh);
        connect(file, material, mesh);
    }
}

} // namespace

std::string bind_pose_name(const std::string& effect) {
    return effect + "_bind_pose";
}

std::optional<Hider> add_effect(Builder& file, const EffectFile& effect, const Site& site,
                                const std::vector<Timeline>& timelines) {
    const Baked& baked = effect.baked;
    if (baked.playback == Playback::morph) {
        fail("FBX output has no morph playback. Use --playback skinned, or write .glb");
    }
    if (!effect.nodes.empty()) {
        add_pack(file, effect, site);
        return std::nullopt;
    }
    // A skinned mesh stands at the top of the scene. A static one is in the space of its parent.
    const bool hangs = baked.playback == Playback::still && !site.parents.empty();
    const Id mesh = add_model(file, "Mesh", effect.name, {},
                              {user_text(marks::effect, effect.name),
                               user_text(marks::metadata, format_json_line(effect.metadata))},
                              hangs ? site.parents.back().model : 0);
    const Id geometry =
        add_geometry(file, baked.mesh, hangs ? Affine::Identity() : site.to_file, effect.name);
    connect(file, geometry, mesh);
    connect(file, add_material(file, baked.material, effect.name), mesh);
    if (baked.playback == Playback::still) {
        return std::nullopt;
    }
    const Bones bones = add_bones(file, effect, site);
    add_skin(file, effect, bones, geometry);
    add_bind_pose(file, effect.name, site, bones, mesh);
    for (std::size_t joint = 0; joint < bones.joints.size(); ++joint) {
        add_joint_keys(file, baked, bones, joint, timelines,
                       site.hiding_scale && bones.joints[joint].node.model == bones.hider.model);
    }
    return bones.hider;
}

} // namespace trailbake::fbx
