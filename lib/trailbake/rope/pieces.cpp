#include "trailbake/rope/pieces.h"

#include "trailbake/core/fail.h"
#include "trailbake/curve/frames.h"
#include "trailbake/import/bound_mesh.h"
#include "trailbake/import/gltf/meshes.h"
#include "trailbake/import/import.h"

namespace trailbake::rope {
namespace {

/// The mean of the faces around each vertex, by area.
std::vector<Vec3> face_normals(const Mesh& mesh) {
    std::vector<Vec3> normals(mesh.positions.size(), Vec3::Zero());
    for (std::size_t first = 0; first + 2 < mesh.indices.size(); first += 3) {
        const auto at = [&](std::size_t corner) {
            return mesh.positions[mesh.indices[first + corner]];
        };
        for (std::size_t corner = 0; corner < 3; ++corner) {
            normals[mesh.indices[first + corner]] += (at(1) - at(0)).cross(at(2) - at(0));
        }
    }
    return normals;
}

/// An effect has one material, so a piece's own becomes the colours of its vertices.
Mesh painted(const Primitive& primitive) {
    const Mesh& source = primitive.mesh;
    Mesh mesh{.positions = source.positions,
              .uvs = source.uvs,
              .normals = source.normals.empty() ? face_normals(source) : source.normals,
              .colors = source.colors,
              .indices = source.indices};
    mesh.uvs.resize(mesh.positions.size(), Vec2::Zero());
    mesh.colors.resize(mesh.positions.size(), Vec4::Ones());
    for (std::size_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
        mesh.normals[vertex] = unit_or(mesh.normals[vertex], Vec3::UnitY());
        const Vec3 tangent = mesh.normals[vertex].unitOrthogonal();
        mesh.tangents.emplace_back(tangent.x(), tangent.y(), tangent.z(), 1);
        mesh.colors[vertex].array() *=
            primitive.surface.color.array() *
            to_linear(texture_color(primitive.surface, mesh.uvs[vertex])).array();
    }
    return mesh;
}

void add_placed(Mesh& whole, const Affine& place, const Primitive& primitive) {
    if (place.linear().determinant() != 0) {
        append_mesh(whole, transformed(place, painted(primitive)));
    }
}

/// Of FBX and Collada only the triangles are read, so these are white.
Mesh bare_meshes(const Scene& scene) {
    Mesh whole;
    for (const BoundMesh& bound : read_bound_meshes(scene, nodes_with_meshes(scene.rig))) {
        const Binding& binding =
            bound.bindings.at(bound.holds.empty() ? 0 : bound.holds[0].binding);
        add_placed(whole, rest_matrix(scene.rig, binding.node) * binding.to_node,
                   to_primitive(scene.rig, bound));
    }
    return whole;
}

Mesh gltf_meshes(const Scene& scene, std::vector<Path>& files_read) {
    const GltfMeshes meshes = read_gltf_meshes(scene, nodes_with_meshes(scene.rig), true);
    files_read.insert(files_read.end(), meshes.image_files.begin(), meshes.image_files.end());
    if (!meshes.warnings.empty()) {
        fail("{}: {}", to_text(scene.path), meshes.warnings.front());
    }
    Mesh whole;
    for (const Primitive& primitive : meshes.primitives) {
        add_placed(whole,
                   rest_matrix(scene.rig, primitive.joints.at(0)) * primitive.inverse_binds.at(0),
                   primitive);
    }
    return whole;
}

/// All the file's meshes as one, at rest and in metres.
Mesh read_piece(const Path& path, std::vector<Path>& files_read) {
    const Scene scene = load_scene({.input = path});
    files_read.insert(files_read.end(), scene.side_files.begin(), scene.side_files.end());
    Mesh whole = scene.gltf ? gltf_meshes(scene, files_read) : bare_meshes(scene);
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
        pieces.end = within("--end", [&] { return read_piece(options.end, pieces.files_read); });
    }
    if (!options.link.empty()) {
        pieces.link = within("--link", [&] { return read_piece(options.link, pieces.files_read); });
        fit_link(pieces, options.link_spacing);
    }
    return pieces;
}

Mesh transformed(const Affine& matrix, Mesh mesh) {
    const Mat3 for_normals = matrix.linear().inverse().transpose();
    const bool mirrors = matrix.linear().determinant() < 0;
    for (std::size_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
        mesh.positions[vertex] = matrix * mesh.positions[vertex];
        mesh.normals[vertex] = (for_normals * mesh.normals[vertex]).normalized();
        Vec4& tangent = mesh.tangents[vertex];
        tangent.head<3>() = (matrix.linear() * tangent.head<3>()).normalized();
        tangent.w() *= mirrors ? -1 : 1;
    }
    for (std::size_t first = 0; mirrors && first < mesh.indices.size(); first += 3) {
        std::swap(mesh.indices[first + 1], mesh.indices[first + 2]);
    }
    return mesh;
}

} // namespace trailbake::rope
