#include "trailbake/write/formats.h"

namespace trailbake {
namespace {

template <class Value>
void extend_attribute(std::vector<Value>& attribute, const Value& value) {
    if (!attribute.empty()) {
        attribute.insert(attribute.end(), 3, value);
    }
}

} // namespace

void add_bounds_triangle(Baked& baked, const Affine* carrier) {
    if (baked.animations.empty()) {
        return;
    }
    Box box = baked.culling;
    if (baked.playback == Playback::skinned && carrier != nullptr) {
        // The root turns and moves with its bone, in whatever pose an engine takes the bounds.
        const Vec3 centre = carrier->translation();
        const double reach = box.exteriorDistance(centre) + box.diagonal().norm();
        box = {centre - Vec3::Constant(reach), centre + Vec3::Constant(reach)};
    }
    Mesh& mesh = baked.mesh;
    const auto first = static_cast<std::uint32_t>(mesh.positions.size());
    append(mesh.indices, {first, first + 1, first + 2});
    append(mesh.positions, {box.min(), box.min(), box.max()});
    // u = 1 is a trail's faded end, so that a wireframe does not show the diagonal either.
    extend_attribute<Vec2>(mesh.uvs, Vec2(1, 0));
    extend_attribute<Vec3>(mesh.normals, Vec3::UnitZ());
    extend_attribute<Vec4>(mesh.tangents, Vec4(1, 0, 0, 1));
    extend_attribute<Vec4>(mesh.colors, Vec4::Zero());
    extend_attribute(mesh.influences, {{static_cast<std::uint16_t>(baked.joints.size())}});
    for (MorphTarget& target : baked.targets) {
        extend_attribute<Vec3>(target.positions, Vec3::Zero());
        extend_attribute<Vec3>(target.normals, Vec3::Zero());
    }
}

void shrink_bind_pose(Baked& baked) {
    // Blender misplaces a bind by a micrometre, and playing a smaller pose magnifies that more.
    constexpr double size = 1.0 / 2048; // Exact in floats. Unreal welds what is 200 times smaller.
    for (Vec3& position : baked.mesh.positions) {
        position *= size;
    }
    for (const std::size_t joint : weighted_joints(baked.mesh)) {
        baked.joints[joint].bind.prescale(size);
    }
}

std::set<std::size_t> weighted_joints(const Mesh& mesh) {
    std::set<std::size_t> joints;
    for (const Influence& influence : mesh.influences) {
        for (int slot = 0; slot < 4; ++slot) {
            if (influence.weights[slot] != 0) {
                joints.insert(influence.joints[slot]);
            }
        }
    }
    return joints;
}

} // namespace trailbake
