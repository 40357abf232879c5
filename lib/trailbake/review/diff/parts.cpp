#include "trailbake/review/diff/parts.h"

#include "trailbake/core/fail.h"

namespace trailbake {
namespace {

// Smaller differences are rounding.
constexpr double uv_noise = 1e-5;       // A twelfth of a texel of the largest texture.
constexpr double color_noise = 2e-4;    // Less than the darkest step of 8-bit sRGB.
constexpr double birth_noise = 1e-5;    // Seconds.
constexpr double normal_noise = 1e-2;   // About half a degree.
constexpr double position_noise = 1e-6; // Metres.

/// How far an attribute may differ at a match.
struct Allowance {
    double noise = 0;
    double share = 0; ///< Of how much it varies across the triangle.
};

/// At a cap, a corner or a seam, two meshes of one shape each have their own way with UVs. Half a
/// triangle of that is let pass, where another check covers the texture as a whole.
constexpr Allowance local_uv_allowance{0.01, 0.5};

/// A value mixed from a triangle's corners is not quite the one that a finer mesh holds there. It
/// is at a corner, and where the corners agree.
template <class Vector>
Vector mixing_slack(const std::vector<Vector>& values, const Spot& spot, double least_share) {
    const Vector& first = values[spot.vertices[0]];
    const Vector& second = values[spot.vertices[1]];
    const Vector& third = values[spot.vertices[2]];
    const Vector spread =
        first.cwiseMax(second).cwiseMax(third) - first.cwiseMin(second).cwiseMin(third);
    return spread * std::max(1 - spot.weights.maxCoeff(), least_share);
}

/// The largest difference in any component, of those that mixing does not explain; or 0.
template <class Vector>
double attribute_change(const std::vector<Vector>& first, const std::vector<Vector>& second,
                        const std::vector<Match>& matches, const Allowance& allowance) {
    double largest = 0;
    for (const Match& match : matches) {
        const Vector gap = (value_at(first, match[0]) - value_at(second, match[1])).cwiseAbs();
        const Vector slack = mixing_slack(first, match[0], allowance.share) +
                             mixing_slack(second, match[1], allowance.share);
        if ((gap - slack).maxCoeff() > allowance.noise) {
            largest = std::max(largest, gap.maxCoeff());
        }
    }
    return largest;
}

std::vector<Vec4> colors_or_white(const Mesh& mesh) {
    return mesh.colors.empty() ? std::vector<Vec4>(mesh.positions.size(), Vec4::Ones())
                               : mesh.colors;
}

std::vector<Vec2> birth_vectors(const Mesh& mesh) {
    std::vector<Vec2> vectors;
    vectors.reserve(mesh.births.size());
    for (const double birth : mesh.births) {
        vectors.emplace_back(birth, 0);
    }
    return vectors;
}

void compare_uvs(std::vector<Change>& changes, const Mesh& first, const Mesh& second,
                 const std::vector<Match>& matches, const Allowance& allowance) {
    if (first.uvs.empty() != second.uvs.empty()) {
        changes.push_back({ChangeKind::uv, "only one has UVs"});
    } else if (!first.uvs.empty()) {
        if (const double gap = attribute_change(first.uvs, second.uvs, matches, allowance);
            gap > 0) {
            changes.push_back({ChangeKind::uv, fmt::format("UVs differ by up to {:.3g}", gap)});
        }
    }
}

void compare_colors_and_births(std::vector<Change>& changes, const Mesh& first, const Mesh& second,
                               const std::vector<Match>& matches) {
    const double color =
        attribute_change(colors_or_white(first), colors_or_white(second), matches, {color_noise});
    if (color > 0) {
        changes.push_back(
            {ChangeKind::color, fmt::format("vertex colours differ by up to {:.3g}", color)});
    }
    if (first.births.empty() != second.births.empty()) {
        changes.push_back({ChangeKind::timing, "only one has birth times"});
    } else if (!first.births.empty()) {
        const double birth =
            attribute_change(birth_vectors(first), birth_vectors(second), matches, {birth_noise});
        if (birth > 0) {
            changes.push_back(
                {ChangeKind::timing, fmt::format("birth times differ by up to {:.3g} s", birth)});
        }
    }
}

/// Normals follow positions, so they are a change of their own only where nothing has moved.
void compare_normals(PartComparison& result, const Mesh& first, const Mesh& second,
                     const std::vector<Match>& matches) {
    if (first.positions != second.positions || first.normals.empty() || second.normals.empty()) {
        return;
    }
    double gap = attribute_change(first.normals, second.normals, matches, {normal_noise});
    if (!first.tangents.empty() && !second.tangents.empty()) {
        gap = std::max(gap,
                       attribute_change(first.tangents, second.tangents, matches, {normal_noise}));
    }
    if (gap > 0) {
        result.changes.push_back(
            {ChangeKind::normal, fmt::format("normals or tangents differ by up to {:.3g}", gap)});
    }
}

/// Positive or negative by the way that the triangles wind, among their UVs.
double uv_winding(const Mesh& mesh) {
    double sum = 0;
    for (std::size_t first = 0; !mesh.uvs.empty() && first < mesh.indices.size(); first += 3) {
        const Vec2& corner = mesh.uvs[mesh.indices[first]];
        const Vec2 side = mesh.uvs[mesh.indices[first + 1]] - corner;
        const Vec2 other = mesh.uvs[mesh.indices[first + 2]] - corner;
        sum += side.x() * other.y() - side.y() * other.x();
    }
    return sum;
}

/// For two meshes of one shape. `slide` is how far apart equal UVs typically are.
void compare_layouts(std::vector<Change>& changes, const PlayedPair& pair, double slide,
                     double tolerance) {
    if (slide > tolerance) {
        changes.push_back({ChangeKind::uv, fmt::format("the texture slid by about {:.0f} mm",
                                                       std::ceil(slide * 1000))});
    }
    if (!pair.parts[0]->look.double_sided &&
        uv_winding(pair.parts[0]->mesh) * uv_winding(pair.parts[1]->mesh) < 0) {
        changes.push_back({ChangeKind::normal, "its triangles face the other way"});
    }
}

/// Without a `uv_allowance` the matches are by UV, and so say nothing about UVs.
PartComparison compare_matched(const PlayedPair& pair, const std::vector<Match>& matches,
                               const std::optional<Allowance>& uv_allowance, double hairline = 0) {
    const Mesh& first = pair.parts[0]->mesh;
    const Mesh& second = pair.parts[1]->mesh;
    PartComparison result{largest_move(pair, matches, hairline)};
    if (uv_allowance) {
        compare_uvs(result.changes, first, second, matches, *uv_allowance);
    }
    compare_colors_and_births(result.changes, first, second, matches);
    compare_normals(result, first, second, matches);
    return result;
}

bool same_places(const PosedPair& posed) {
    const std::vector<std::uint32_t>& indices = posed.meshes[0]->indices;
    return std::all_of(indices.begin(), indices.end(), [&](std::uint32_t vertex) {
        return distance(posed.positions[0][vertex], posed.positions[1][vertex]) <= position_noise;
    });
}

/// Whether both meshes span the same UVs. A texture tiled by length reaches a little further on a
/// finer mesh, which is as harmless as a move of that size.
bool same_uv_range(const PosedPair& posed, double tolerance) {
    if (posed.meshes[0]->uvs.empty() || posed.meshes[1]->uvs.empty()) {
        return false;
    }
    const Eigen::AlignedBox2d first = uv_range(*posed.meshes[0]);
    const Eigen::AlignedBox2d second = uv_range(*posed.meshes[1]);
    constexpr double largest_share = 0.02;
    const Vec2 slack = first.sizes() * std::min(tolerance / pair_size(posed), largest_share);
    const Vec2 gap =
        (first.min() - second.min()).cwiseAbs().cwiseMax((first.max() - second.max()).cwiseAbs());
    return (gap - slack).maxCoeff() <= uv_noise;
}

/// For meshes whose vertices do not correspond.
PartComparison compare_surfaces(const PlayedPair& pair, const PosedPair& posed, double tolerance) {
    // A trail opens from a line and closes to one, each mesh in its own way. A thin rope is no such
    // line, so it must also be far narrower than it can be.
    constexpr double hairline_share = 0.02;
    const double hairline = std::min(tolerance, visible_width(posed) * hairline_share);
    if (!same_uv_range(posed, tolerance)) {
        return compare_matched(pair, match_by_place(posed), Allowance{uv_noise}, hairline);
    }
    const std::vector<Match> by_uv = match_by_uv(posed);
    PartComparison result = compare_matched(pair, by_uv, std::nullopt, hairline);
    if (const double apart = *result.move.distance; apart > tolerance) {
        // Equal UVs are not in one place. If the shapes are far nearer, it is the UVs that changed.
        PartComparison by_place =
            compare_matched(pair, match_by_place(posed), local_uv_allowance, hairline);
        constexpr double far_nearer = 0.1;
        if (*by_place.move.distance <= std::max(tolerance, apart * far_nearer)) {
            result = std::move(by_place);
        }
    }
    if (*result.move.distance <= tolerance && result.changes.empty()) {
        compare_layouts(result.changes, pair, typical_gap(posed, by_uv), tolerance);
    }
    return result;
}

} // namespace

PartComparison compare_parts(const PlayedPair& pair, double tolerance) {
    const Mesh& first = pair.parts[0]->mesh;
    const Mesh& second = pair.parts[1]->mesh;
    const bool same_triangles = first.indices == second.indices;
    if (!same_triangles || first.uvs != second.uvs) {
        const PosedPair posed = clearest_pose(pair);
        if (!same_triangles || !same_places(posed)) {
            return compare_surfaces(pair, posed, tolerance);
        }
    }
    return compare_matched(pair, match_by_index(first), Allowance{uv_noise});
}

} // namespace trailbake
