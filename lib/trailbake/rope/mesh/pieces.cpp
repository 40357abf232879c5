#include "trailbake/rope/mesh/pieces.h"

#include "trailbake/core/fail.h"
#include "trailbake/curve/frames.h"
#include "trailbake/import/import.h"
#include "trailbake/import/parts.h"

namespace trailbake::rope {
namespace {

/// The mean of the faces around each vertex, by area.
std::vector<Vec3> face_normals(const Mesh& mesh) {
    std::vector<Vec3> normals(mesh.positions.size(), Vec3::Zero());
    for_triangles(mesh, [&](const Triangle& corners) {
        for (const std::uint32_t corner : corners) {
            normals[corner] += area_normal(mesh.positions, corners);
        }
    });
    return normals;
}

/// The vertices that a part uses. An effect has one material, so the part's becomes their colours.
Mesh painted(const Primitive& primitive) {
    const Mesh& source = primitive.mesh;
    const std::vector<Vec3> normals =
        source.normals.empty() ? face_normals(source) : source.normals;
    std::map<std::uint32_t, std::uint32_t> numbers;
    for (const std::uint32_t vertex : source.indices) {
        numbers[vertex] = 0;
    }
    Mesh mesh;
    for (auto& [vertex, number] : numbers) {
        number = static_cast<std::uint32_t>(mesh.positions.size());
        mesh.positions.push_back(source.positions[vertex]);
        const Vec3& normal = mesh.normals.emplace_back(unit_or(normals[vertex], Vec3::UnitY()));
        mesh.tangents.emplace_back(normal.unitOrthogonal().homogeneous());
        const Vec2& uv =
            mesh.uvs.emplace_back(source.uvs.empty() ? Vec2::Zero() : source.uvs[vertex]);
        mesh.colors.push_back(source.colors.empty() ? Vec4::Ones() : source.colors[vertex]);
        mesh.colors.back().array() *= primitive.surface.color.array() *
                                      to_linear(texture_color(primitive.surface, uv)).array();
    }
    mesh.indices = mapped(source.indices, [&](std::uint32_t vertex) { return numbers[vertex]; });
    return mesh;
}

/// All the file's meshes as one, at rest and in metres.
Mesh read_piece(const Path& path) {
    const Scene scene = read_scene(read_file(path), path);
    Mesh whole;
    const std::vector<Primitive> parts = within(to_text(path), [&] {
        return read_parts(scene, nodes_with_meshes(scene.rig), Detail::look);
    });
    for (const Primitive& part : parts) {
        const std::size_t joint = part.mesh.positions.empty() ? 0 : heaviest_joint(part, 0).joint;
        const Affine place = rest_matrix(scene.rig, part.joints[joint]) * part.inverse_binds[joint];
        if (place.linear().determinant() != 0) {
            append_mesh(whole, transformed(place, painted(part)));
        }
    }
    if (whole.indices.empty()) {
        fail("{} has no triangles. Name a file with a mesh", to_text(path));
    }
    return whole;
}

/// Lays the link's longest side along the rope, midway between two pivots.
void fit_link(Pieces& pieces, std::optional<double> spacing) {
    const Box box = bounds_of(pieces.link.positions);
    Eigen::Index axis = 0;
    const double length = box.sizes().maxCoeff(&axis);
    // A ring of wire is as thin as its wire, and its neighbours reach that far into each end.
    // A thicker mesh is a bead, which they only touch.
    constexpr double thickest_wire = 1.0 / 3;
    const double wire = box.sizes().minCoeff();
    pieces.link_spacing =
        spacing.value_or(wire < length * thickest_wire ? length - 2 * wire : length);
    const bool along_y = box.sizes().y() == length;
    const Affine place =
        to_matrix({Vec3(0, pieces.link_spacing / 2, 0),
                   rotation_between(Vec3::Unit(along_y ? 1 : axis), Vec3::UnitY())}) *
        Eigen::Translation3d(-box.center());
    pieces.link = transformed(place, std::move(pieces.link));
}

} // namespace

Pieces read_pieces(const RopeOptions& options) {
    Pieces pieces;
    if (!options.end.empty()) {
        pieces.end = within("--end", [&] { return read_piece(options.end); });
    }
    if (!options.link.empty()) {
        pieces.link = within("--link", [&] { return read_piece(options.link); });
        fit_link(pieces, options.link_spacing);
    }
    return pieces;
}

} // namespace trailbake::rope
