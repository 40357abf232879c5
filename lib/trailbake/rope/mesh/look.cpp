// What a rope is dressed in: its material, and the rigid meshes of --end and --link.

#include "trailbake/core/fail.h"
#include "trailbake/import/import.h"
#include "trailbake/import/parts.h"
#include "trailbake/mesh/paint.h"
#include "trailbake/rope/mesh/shape.h"

namespace trailbake::rope {
namespace {

bool has_clear_pixels(const Image& image) {
    for (std::size_t alpha = 3; alpha < image.rgba.size(); alpha += 4) {
        if (image.rgba[alpha] < 255) {
            return true;
        }
    }
    return false;
}

/// Rigid pieces bring colours of their own, which the material's must not tint.
bool colors_vertices(const RopeOptions& options) {
    return is_graded(options.gradient) || !options.end.empty();
}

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

Material rope_material(const RopeOptions& options, const MaterialOptions& chosen) {
    const bool tube = options.profile == RopeProfile::tube;
    Material material{.lit = !options.unlit,
                      .double_sided = !tube || options.cap == RopeCap::none,
                      .color = colors_vertices(options) ? Vec4::Ones()
                                                        : to_linear(color_at(options.gradient, 0)),
                      .repeats = options.uv == RopeUv::repeat && !options.split_tiles,
                      .glow = chosen.glow.value_or(0)};
    bool is_clear = std::ranges::any_of(options.gradient.colors,
                                        [](const Color& color) { return color.w() < 1; });
    if (!chosen.look.empty() && options.texture.empty()) {
        // Colours that change along the rope are in its vertices, and tint a white texture.
        const Gradient colors =
            is_graded(options.gradient) ? Gradient{{0}, {Color::Ones()}} : options.gradient;
        material.image = encode_png(
            paint_look(find_look(chosen.look), {.tiles = true,
                                                .cores = tube ? 2 : 1,
                                                .masked = chosen.alpha == AlphaMode::mask,
                                                .colors = colors,
                                                .size = chosen.texture_size}));
        material.color = Vec4::Ones();
        material.double_sided = is_clear = true;
        material.texture_aspect = tile_aspect;
    } else if (!options.texture.empty()) {
        material.image = read_file(options.texture);
        const Image image =
            within(to_text(options.texture), [&] { return decode_image(material.image); });
        if (chosen.alpha == AlphaMode::add) {
            material.image = encode_png(with_brightness_as_alpha(image));
        }
        is_clear = is_clear || has_clear_pixels(image);
        material.texture_aspect = static_cast<double>(image.width) / image.height;
        if (const std::vector<int>& region = options.region; !region.empty()) {
            if (region[0] + region[2] > image.width || region[1] + region[3] > image.height) {
                fail("--region reaches outside the texture, which is {}x{}", image.width,
                     image.height);
            }
            material.texture_aspect = static_cast<double>(region[2]) / region[3];
            // From the centres of its outer texels, so that filtering takes nothing from next door.
            const Vec2 size(image.width, image.height);
            const Vec2 corner(region[0] + 0.5, region[1] + 0.5);
            material.region = {corner.cwiseQuotient(size),
                               (corner + Vec2(region[2] - 1, region[3] - 1)).cwiseQuotient(size)};
        }
    }
    material.alpha = chosen.alpha.value_or(is_clear ? AlphaMode::blend : AlphaMode::opaque);
    return material;
}

Vec4 vertex_color(const RopeOptions& options, double share) {
    return colors_vertices(options) ? to_linear(color_at(options.gradient, share)) : Vec4::Ones();
}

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
