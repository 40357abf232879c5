#include "trailbake/write/fbx/effect.h"

#include "trailbake/core/text.h"
#include "trailbake/import/fbx/marks.h"
#include "trailbake/playback/keys.h"

namespace trailbake::fbx {
namespace {

/// The numbers of each `convert(item)`, rounded to floats like all our output. FBX stores doubles.
template <class Item, class Convert>
std::vector<double> numbers_of(const std::vector<Item>& items, const Convert& convert) {
    std::vector<double> numbers;
    for (const Item& item : items) {
        for (const double number : convert(item)) {
            numbers.push_back(narrow(number));
        }
    }
    return numbers;
}

/// A geometry's attributes, and the two layers that list them.
struct Attributes {
    std::vector<Element> records;
    std::array<std::vector<Element>, 2> layers;

    void add(std::string_view type, int layer, std::string_view name, std::string_view mapping,
             std::string_view reference, std::vector<Element> arrays) {
        arrays.insert(arrays.begin(), {element("Version", 101), element("Name", name),
                                       element("MappingInformationType", mapping),
                                       element("ReferenceInformationType", reference)});
        records.push_back(block(element(type, layer), std::move(arrays)));
        layers[layer].push_back(
            block(element("LayerElement"), {element("Type", type), element("TypedIndex", layer)}));
    }
};

void add_directions(Attributes& attributes, const Mesh& mesh, const Mat3& turn) {
    const auto add = [&](const char* type, const char* array, const std::vector<Vec3>& directions) {
        if (!directions.empty()) {
            const auto turned = [&](const Vec3& direction) -> Vec3 { return turn * direction; };
            attributes.add(type, 0, "", "ByVertice", "Direct",
                           {element(array, numbers_of(directions, turned))});
        }
    };
    const auto tangents = tabulate(std::min(mesh.tangents.size(), mesh.normals.size()),
                                   [&](auto vertex) { return Vec3(mesh.tangents[vertex].data()); });
    const auto binormals = tabulate(tangents.size(), [&](std::size_t vertex) -> Vec3 {
        return mesh.normals[vertex].cross(tangents[vertex]) * mesh.tangents[vertex].w();
    });
    add("LayerElementNormal", "Normals", mesh.normals);
    add("LayerElementBinormal", "Binormals", binormals);
    add("LayerElementTangent", "Tangents", tangents);
}

/// These are indexed by corner, the one layout that every importer reads.
void add_shading(Attributes& attributes, const Mesh& mesh) {
    const std::vector<std::int32_t> corners(mesh.indices.begin(), mesh.indices.end());
    const auto add = [&](const char* type, int layer, const char* name, const char* array,
                         const char* indices, const std::vector<double>& numbers) {
        if (!numbers.empty()) {
            attributes.add(type, layer, name, "ByPolygonVertex", "IndexToDirect",
                           {element(array, numbers), element(indices, corners)});
        }
    };
    add("LayerElementColor", 0, "color", "Colors", "ColorIndex",
        numbers_of(mesh.colors, std::identity()));
    // FBX counts v up from the bottom of the texture.
    add("LayerElementUV", 0, "uv", "UV", "UVIndex",
        numbers_of(mesh.uvs, [](const Vec2& uv) { return Vec2(uv.x(), 1 - uv.y()); }));
    // Unreal keeps UVs as half floats, so v has what that rounds off the birth.
    add("LayerElementUV", 1, "birth", "UV", "UVIndex", numbers_of(mesh.births, [](double birth) {
            return Vec2(birth, 1 - (birth - static_cast<float>(Eigen::half(narrow(birth)))));
        }));
}

Id add_texture(Builder& file, const Material& material, const std::string& name) {
    const std::string path = name + (image_type(material.image) == "image/png" ? ".png" : ".jpg");
    const Id video =
        add_object(file, {"Video", "Video", "Clip"}, name,
                   {element("Type", "Clip"),
                    property_list({element("P", "Path", "KString", "XRefUrl", "", path)}),
                    element("UseMipMap", 0), element("Filename", path),
                    element("RelativeFilename", path), element("Content", Blob{material.image})});
    constexpr int repeat = 0;
    constexpr int clamp = 1;
    const Id texture =
        add_object(file, {"Texture", "Texture", ""}, name,
                   {element("Type", "TextureVideoClip"), element("Version", 202),
                    element("TextureName", stored_name(name, "Texture")),
                    property_list({element("P", "UVSet", "KString", "", "", "uv"),
                                   enum_property("WrapModeU", material.repeats ? repeat : clamp),
                                   enum_property("WrapModeV", clamp),
                                   element("P", "UseMaterial", "bool", "", "", 1)}),
                    element("Media", stored_name(name, "Video")), element("FileName", path),
                    element("RelativeFilename", path)});
    connect(file, video, texture);
    return texture;
}

/// Importers unpack a texture to a file of this name, and share materials of one name. So the name
/// is safe for any file system, and ends in a hash of the material's content.
std::string material_name(const std::string& effect, const Element& properties,
                          const Material& material) {
    std::string content = material.image;
    for (const Element& property : properties.children) {
        content += property.values;
    }
    return fmt::format("{:.64}_{:.8}", plain_name(effect), content_hash(content));
}

/// Each vertex is one control point, in the same order.
/// `to_file` may only turn, mirror and scale evenly.
Id add_geometry(Builder& file, const Mesh& mesh, const Affine& to_file, const std::string& name) {
    std::vector<std::int32_t> polygons(mesh.indices.begin(), mesh.indices.end());
    // FBX marks the last corner of a polygon by inverting its index's bits.
    for (std::size_t last = 2; last < polygons.size(); last += 3) {
        polygons[last] = -1 - polygons[last];
    }
    const auto placed = [&](const Vec3& position) -> Vec3 { return to_file * position; };
    Attributes attributes{{element("Vertices", numbers_of(mesh.positions, placed)),
                           element("PolygonVertexIndex", polygons),
                           element("GeometryVersion", 124)}};
    add_directions(attributes, mesh, to_file.linear() / axis_lengths(to_file).x());
    add_shading(attributes, mesh);
    attributes.add("LayerElementMaterial", 0, "", "AllSame", "IndexToDirect",
                   {element("Materials", std::vector<std::int32_t>{0})});
    for (const int layer : {0, 1}) {
        if (std::vector<Element>& listed = attributes.layers[layer]; !listed.empty()) {
            listed.insert(listed.begin(), element("Version", 100));
            attributes.records.push_back(block(element("Layer", layer), std::move(listed)));
        }
    }
    return add_object(file, {"Geometry", "Geometry", "Mesh"}, name, std::move(attributes.records));
}

/// With its texture inside the file.
Id add_material(Builder& file, const Material& material, const std::string& effect) {
    const Vec3 color = material.color.head<3>();
    const double opacity = material.color.w();
    // FBX has no unlit material. One that gives off its own colour is the nearest.
    const bool emits = !material.lit || material.glow > 0;
    Element properties = property_list(
        {vector_property("DiffuseColor", "Color", color), number_property("DiffuseFactor", 1),
         vector_property("AmbientColor", "Color", Vec3::Zero()),
         vector_property("EmissiveColor", "Color", emits ? color : Vec3(Vec3::Zero())),
         number_property("EmissiveFactor", material.glow > 0 ? material.glow : 1),
         vector_property("TransparentColor", "Color", Vec3::Ones()),
         number_property("TransparencyFactor", 1 - opacity), number_property("Opacity", opacity),
         user_flag(marks::unlit, !material.lit), user_flag(marks::blended, blends(material.alpha)),
         user_flag(marks::masked, material.alpha == AlphaMode::mask),
         user_flag(additive_key, material.alpha == AlphaMode::add),
         user_number(marks::glow, material.glow),
         user_flag(marks::double_sided, material.double_sided)});
    const std::string name = material_name(effect, properties, material);
    const Id added = add_object(file, {"Material", "Material", ""}, name,
                                {element("Version", 102), element("ShadingModel", "lambert"),
                                 element("MultiLayer", 0), std::move(properties)});
    if (material.image.empty()) {
        return added;
    }
    const Id texture = add_texture(file, material, name);
    connect(file, texture, added, "DiffuseColor");
    if (material.alpha != AlphaMode::opaque) {
        connect(file, texture, added, "TransparentColor");
    }
    if (emits) {
        connect(file, texture, added, "EmissiveColor");
    }
    return added;
}

/// One of the effect's joints in the file's terms.
struct Bone {
    BoundNode node;
    Vec3 stretch = Vec3::Ones(); ///< Its axes in the file, over those of the baked joint.
    double parent_stretch = 1;
    Transform rest;
};

using Bones = std::vector<Bone>; ///< The root comes last.

Id add_model(Builder& file, std::string_view subtype, const std::string& name,
             const Transform& rest, std::vector<Element> properties, Id parent) {
    constexpr int whole_matrix = 1; // As glTF inherits scale. The default differs between readers.
    const NodeKeys values = to_node_keys(read_placement(), {rest});
    std::vector<Element> listed{enum_property("InheritType", whole_matrix),
                                integer_property("DefaultAttributeIndex", 0)};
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
Bones plan_bones(const Baked& baked, const Site& site) {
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
    Bones bones(baked.joints.size());
    for (std::size_t index = 0; index < bones.size(); ++index) {
        const Joint& joint = baked.joints[index];
        const Affine bind = site.to_file * joint.bind;
        const Vec3 exact = size * axis_lengths(bind).cwiseInverse();
        Bone& bone = bones[index];
        // Godot drops small numbers, so no move is keyed in larger units than the file's own.
        const double even = weighted.contains(index) || index == baked.hiding_joint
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

HidingJoint add_bones(Builder& file, const EffectFile& effect, const Site& site, Bones& bones) {
    const std::vector<Joint>& joints = effect.baked.joints;
    const std::size_t root = joints.size();
    const Bone& hiding = bones[effect.baked.hiding_joint.value_or(root)];
    const double shrunk =
        effect.baked.hiding_joint && site.hiding_scale
            ? in_file(hiding, {.scale = Vec3::Constant(*site.hiding_scale)}).scale.y()
            : hidden_scale;
    const auto add_bone = [&](Bone& bone, const std::string& name, Id parent) {
        std::vector properties{user_text(marks::effect, effect.name)};
        if (site.hiding_scale && &bone == &hiding) {
            properties.push_back(user_number(marks::hidden, shrunk));
        }
        bone.node.model =
            add_model(file, "LimbNode", name, bone.rest, std::move(properties), parent);
        const Id attribute = add_object(file, {"NodeAttribute", "NodeAttribute", "LimbNode"}, name,
                                        {element("TypeFlags", "Skeleton")});
        connect(file, attribute, bone.node.model);
    };
    add_bone(bones[root], effect.name + "_root",
             site.parents.empty() ? 0 : site.parents.back().model);
    for (std::size_t index = 0; index < root; ++index) {
        const int parent = joints[index].parent;
        add_bone(bones[index], joint_name(effect.name, joints[index], index),
                 bones[parent == no_node ? root : parent].node.model);
    }
    return {hiding.node.model, shrunk};
}

/// Not rounded, so that a bind matrix and its inverse, which readers multiply, still cancel.
Element matrix_element(std::string_view name, const Affine& matrix) {
    const auto positive_zero = [](double number) { return number + 0.0; };
    return element(name, mapped(std::span(Eigen::Projective3d(matrix).data(), 16), positive_zero));
}

Affine rounded_bind(const Affine& matrix) {
    const Affine rounded(
        matrix.matrix().unaryExpr([](double each) -> double { return narrow(each); }));
    // A weapon may be hidden at rest by a scale of 0, and the root, which moves nothing that shows,
    // with it.
    return rounded.linear().determinant() != 0 ? rounded : Affine::Identity();
}

/// A joint without weights gets a cluster too, or importers would leave it out of the skeleton.
void add_skin(Builder& file, const EffectFile& effect, const Bones& bones, Id geometry) {
    std::vector<std::vector<std::int32_t>> vertices(bones.size());
    std::vector<std::vector<double>> weights(bones.size());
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
    for (std::size_t joint = 0; joint < bones.size(); ++joint) {
        std::vector<Element> records{element("Version", 100), element("UserData", "", "")};
        if (!vertices[joint].empty()) {
            append(records,
                   {element("Indexes", vertices[joint]), element("Weights", weights[joint])});
        }
        const Affine bind = rounded_bind(bones[joint].node.matrix);
        append(records, {matrix_element("Transform", bind.inverse()),
                         matrix_element("TransformLink", bind)});
        const Id cluster =
            add_object(file, {"Deformer", "SubDeformer", "Cluster"}, "", std::move(records));
        connect(file, cluster, skin);
        connect(file, bones[joint].node.model, cluster);
    }
}

/// The SDK accepts a bind pose only with the mesh, every joint and all their ancestors.
void add_bind_pose(Builder& file, const std::string& effect, const Site& site, const Bones& bones,
                   Id mesh) {
    std::vector<BoundNode> nodes{{mesh}};
    append(nodes, site.parents);
    append(nodes, mapped(bones, &Bone::node));
    std::vector<Element> records{element("Type", "BindPose"), element("Version", 100),
                                 element("NbPoseNodes", static_cast<int>(nodes.size()))};
    for (const BoundNode& node : nodes) {
        records.push_back(
            block(element("PoseNode"), {element("Node", node.model),
                                        matrix_element("Matrix", rounded_bind(node.matrix))}));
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
    const Bone& bone = bones[joint];
    const NodeKeys resting = to_node_keys(read_placement(), {bone.rest});
    std::array<AxisSet, 3> axes{no_axes, no_axes, AxisSet::Constant(hides)};
    std::vector<std::vector<double>> times;
    std::vector<NodeKeys> takes;
    for (const Animation& animation : baked.animations) {
        std::vector<Transform> poses;
        for (const double time : times.emplace_back(frame_times(file, animation.duration))) {
            // A key's own time is a float, and a fast joint is measurably elsewhere at the double.
            poses.push_back(is_root ? bone.rest
                                    : in_file(bone, decode_joint(animation, joint, narrow(time))));
        }
        const NodeKeys& keys = takes.emplace_back(to_node_keys(read_placement(), poses));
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
                add_curves(file, timelines[take], part_of(bone.node.model, part), times[take],
                           takes[take][part], axes[part]);
            }
        }
    }
}

/// One mesh node of the effect. Only its first has the metadata.
Id add_mesh_model(Builder& file, const EffectFile& effect, const std::string& name, bool is_first,
                  Id parent) {
    std::vector properties{user_text(marks::effect, effect.name)};
    if (is_first) {
        properties.push_back(user_text(marks::metadata, format_json_line(effect.metadata)));
    }
    return add_model(file, "Mesh", name, {}, std::move(properties), parent);
}

} // namespace

std::string bind_pose_name(const std::string& effect) {
    return effect + "_bind_pose";
}

std::optional<HidingJoint> add_effect(Builder& file, const EffectFile& effect, const Site& site,
                                      const std::vector<Timeline>& timelines) {
    const Baked& baked = effect.baked;
    if (baked.playback == Playback::morph) {
        fail("FBX output has no morph playback. Use --playback skinned, or write .glb");
    }
    if (!effect.nodes.empty()) {
        const Id material = add_material(file, baked.material, effect.name);
        for (const PackNode& node : effect.nodes) {
            const Id mesh =
                add_mesh_model(file, effect, node.name, &node == effect.nodes.data(), 0);
            connect(file, add_geometry(file, node.mesh, site.to_file, node.name), mesh);
            connect(file, material, mesh);
        }
        return std::nullopt;
    }
    // A skinned mesh stands at the top of the scene. A static one is in the space of its parent.
    const bool hangs = baked.playback == Playback::still && !site.parents.empty();
    const Id mesh =
        add_mesh_model(file, effect, effect.name, true, hangs ? site.parents.back().model : 0);
    const Id geometry =
        add_geometry(file, baked.mesh, hangs ? Affine::Identity() : site.to_file, effect.name);
    connect(file, geometry, mesh);
    connect(file, add_material(file, baked.material, effect.name), mesh);
    if (baked.playback == Playback::still) {
        return std::nullopt;
    }
    Bones bones = plan_bones(baked, site);
    const HidingJoint hiding = add_bones(file, effect, site, bones);
    add_skin(file, effect, bones, geometry);
    add_bind_pose(file, effect.name, site, bones, mesh);
    for (std::size_t joint = 0; joint < bones.size(); ++joint) {
        add_joint_keys(file, baked, bones, joint, timelines,
                       site.hiding_scale && bones[joint].node.model == hiding.model);
    }
    return hiding;
}

} // namespace trailbake::fbx
