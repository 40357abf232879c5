#include "trailbake/review/diff/match.h"

#include <numeric>

namespace trailbake {
namespace {

/// A feature that decides counts this many times more than position, and one that only breaks
/// ties this many times less.
constexpr double dominance = 1e3;

Spot vertex_spot(std::uint32_t vertex) {
    return {{vertex, vertex, vertex}};
}

std::vector<std::uint32_t> drawn_vertices(const Mesh& mesh) {
    std::vector<bool> drawn(mesh.positions.size());
    for (const std::uint32_t vertex : mesh.indices) {
        drawn[vertex] = true;
    }
    std::vector<std::uint32_t> vertices;
    for (std::uint32_t vertex = 0; vertex < drawn.size(); ++vertex) {
        if (drawn[vertex]) {
            vertices.push_back(vertex);
        }
    }
    return vertices;
}

/// The connected pieces of a mesh: the planes of a cross, the tiles of an atlas, strips.
struct MeshPieces {
    std::vector<std::uint32_t> numbers; ///< For each vertex, in the order of their first vertices.
    std::uint32_t count = 0;
};

MeshPieces find_pieces(const Mesh& mesh) {
    std::vector<std::uint32_t> parents(mesh.positions.size());
    std::iota(parents.begin(), parents.end(), 0);
    const auto root = [&](std::uint32_t vertex) {
        while (parents[vertex] != vertex) {
            parents[vertex] = parents[parents[vertex]];
            vertex = parents[vertex];
        }
        return vertex;
    };
    for (std::size_t corner = 0; corner < mesh.indices.size(); ++corner) {
        const std::uint32_t own = root(mesh.indices[corner]);
        const std::uint32_t first = root(mesh.indices[corner - corner % 3]);
        parents[std::max(own, first)] = std::min(own, first);
    }
    MeshPieces pieces{std::vector<std::uint32_t>(parents.size())};
    for (const std::uint32_t vertex : drawn_vertices(mesh)) {
        const std::uint32_t first = root(vertex);
        pieces.numbers[vertex] = first == vertex ? pieces.count++ : pieces.numbers[first];
    }
    return pieces;
}

/// Metres for one unit of each feature but position.
struct FeatureScales {
    Vec2 uv = Vec2::Zero();
    double birth = 0;
    double piece = 0;
};

/// The scale at which `extent` counts as `metres`.
double scale_for(double extent, double metres) {
    constexpr double no_extent = 1e-9;
    return extent > no_extent ? metres / extent : 0;
}

FeatureScales choose_scales(const PosedPair& pair, bool uv_decides) {
    const double size = pair_size(pair);
    const Mesh& first = *pair.meshes[0];
    const Mesh& second = *pair.meshes[1];
    FeatureScales scales;
    if (!first.uvs.empty() && !second.uvs.empty()) {
        const Vec2 extent = uv_range(first).extend(uv_range(second)).sizes();
        const double metres = uv_decides ? size * dominance : size / dominance;
        scales.uv = {scale_for(extent.x(), metres), scale_for(extent.y(), metres)};
    }
    if (!first.births.empty() && !second.births.empty()) {
        const auto births = std::minmax_element(first.births.begin(), first.births.end());
        scales.birth = scale_for(*births.second - *births.first, size / dominance);
    }
    scales.piece = uv_decides ? size * dominance : 0;
    return scales;
}

Both<TriangleTree> make_trees(const PosedPair& pair, const FeatureScales& scales) {
    const Both<MeshPieces> pieces{find_pieces(*pair.meshes[0]), find_pieces(*pair.meshes[1])};
    const double piece_scale = pieces[0].count == pieces[1].count ? scales.piece : 0;
    Both<TriangleTree> trees;
    for (std::size_t side = 0; side < 2; ++side) {
        const Mesh& mesh = *pair.meshes[side];
        std::vector<Feature> features(mesh.positions.size());
        for (std::size_t vertex = 0; vertex < features.size(); ++vertex) {
            const Vec2 uv = mesh.uvs.empty() ? Vec2::Zero() : mesh.uvs[vertex];
            features[vertex] << pair.positions[side][vertex], uv.cwiseProduct(scales.uv),
                mesh.births.empty() ? 0 : mesh.births[vertex] * scales.birth,
                pieces[side].numbers[vertex] * piece_scale;
        }
        trees[side] = make_triangle_tree(std::move(features), mesh.indices);
    }
    return trees;
}

Match match_spot(const Both<TriangleTree>& trees, std::size_t side, const Spot& spot) {
    Match match;
    match[side] = spot;
    match[1 - side] = nearest_spot(trees[1 - side], value_at(trees[side].features, spot));
    return match;
}

/// Whether the other mesh has nothing at a triangle's centre. Two meshes of one twisted surface
/// differ a little at any centre, and that is not counted: only vertices lie on the true surface.
bool is_hole(const Both<TriangleTree>& trees, std::size_t side, const Match& match) {
    const std::vector<Feature>& features = trees[side].features;
    const Feature centre = value_at(features, match[side]);
    const double gap = (value_at(trees[1 - side].features, match[1 - side]) - centre).norm();
    double nearest_side = std::numeric_limits<double>::infinity();
    for (std::size_t corner = 0; corner < 3; ++corner) {
        const Feature from = features[match[side].vertices[corner]];
        const Feature along =
            (features[match[side].vertices[(corner + 1) % 3]] - from).normalized();
        nearest_side =
            std::min(nearest_side, (centre - from - along * along.dot(centre - from)).norm());
    }
    return gap > nearest_side / 2;
}

std::vector<Match> match_nearest(const PosedPair& pair, bool uv_decides) {
    const FeatureScales scales = choose_scales(pair, uv_decides);
    const Both<TriangleTree> trees = make_trees(pair, scales);
    std::vector<Match> matches;
    for (std::size_t side = 0; side < 2; ++side) {
        for (const std::uint32_t vertex : drawn_vertices(*pair.meshes[side])) {
            matches.push_back(match_spot(trees, side, vertex_spot(vertex)));
        }
        for (const std::array<std::uint32_t, 3>& corners : trees[side].triangles) {
            const Match match = match_spot(trees, side, {corners, Vec3::Constant(1.0 / 3)});
            if (is_hole(trees, side, match)) {
                matches.push_back(match);
            }
        }
    }
    return matches;
}

} // namespace

double pair_size(const PosedPair& pair) {
    Both<Box> boxes;
    for (std::size_t side = 0; side < 2; ++side) {
        for (const std::uint32_t vertex : pair.meshes[side]->indices) {
            boxes[side].extend(pair.positions[side][vertex]);
        }
    }
    constexpr double smallest_size = 1e-6;
    return std::max({boxes[0].diagonal().norm(), boxes[1].diagonal().norm(), smallest_size});
}

std::vector<Match> match_by_index(const Mesh& mesh) {
    const std::vector<std::uint32_t> vertices = drawn_vertices(mesh);
    std::vector<Match> matches;
    matches.reserve(vertices.size());
    for (const std::uint32_t vertex : vertices) {
        matches.push_back({vertex_spot(vertex), vertex_spot(vertex)});
    }
    return matches;
}

std::vector<Match> match_by_uv(const PosedPair& pair) {
    return match_nearest(pair, true);
}

std::vector<Match> match_by_place(const PosedPair& pair) {
    return match_nearest(pair, false);
}

Eigen::AlignedBox2d uv_range(const Mesh& mesh) {
    // A blade at rest leaves vertices with no triangle, and their UVs count.
    const std::size_t count = mesh.uvs.size();
    const bool has_bounds = count > 3 && mesh.births.empty() &&
                            *std::max_element(mesh.indices.begin(), mesh.indices.end()) < count - 3;
    Eigen::AlignedBox2d range;
    for (std::size_t vertex = 0; vertex < (has_bounds ? count - 3 : count); ++vertex) {
        range.extend(mesh.uvs[vertex]);
    }
    return range;
}

} // namespace trailbake
