// Compares how two meshes look: their materials, and their UVs, colours, normals and birth times.

#include "trailbake/core/text.h"
#include "trailbake/review/diff/compare.h"

namespace trailbake {
namespace {

/// The largest difference at the centre of any texel of `first`, in steps of 255.
double texel_change(const Surface& first, const Surface& second) {
    const Image& image = *first.texture;
    double largest = 0;
    for (int y = 0; y < image.height; ++y) {
        for (int x = 0; x < image.width; ++x) {
            const Vec2 uv((x + 0.5) / image.width, (y + 0.5) / image.height);
            const Color gap = pixel_at(image, x, y) - texture_color(second, uv);
            largest = std::max(largest, gap.cwiseAbs().maxCoeff());
        }
    }
    return std::round(largest * 255);
}

/// Every property but the texture's pixels, as text by name.
std::map<std::string, std::string> material_properties(const Surface& surface) {
    constexpr std::array modes{"opaque", "masked", "blended", "additive"};
    constexpr std::array wraps{"repeating", "clamped", "mirrored"};
    std::map<std::string, std::string> properties{
        {"lighting", surface.lit ? "lit" : "unlit"},
        {"sides", surface.double_sided ? "both" : "front"},
        {"alpha", modes[static_cast<std::size_t>(surface.alpha_mode)]},
        {"colour",
         fmt::format("{:.4f},{:.4f},{:.4f},{:.4f}", narrow(surface.color[0]),
                     narrow(surface.color[1]), narrow(surface.color[2]), narrow(surface.color[3]))},
        {"glow", format_number(surface.glow)},
        {"texture", "none"}};
    if (surface.alpha_mode == AlphaMode::mask) {
        properties["alpha"] += " at " + format_number(surface.alpha_cutoff);
    }
    if (surface.texture) {
        properties["texture"] =
            fmt::format("{} in u and {} in v", wraps[static_cast<std::size_t>(surface.wraps[0])],
                        wraps[static_cast<std::size_t>(surface.wraps[1])]);
    }
    return properties;
}

struct Attribute {
    ChangeKind kind = ChangeKind::uv;
    const char* name = "";
    double noise = 0; ///< Smaller differences are rounding.
    Both<std::vector<Vec4>> values;
};

/// Numbers or vectors, padded with zeros.
template <class Value>
Both<std::vector<Vec4>> widened(const std::vector<Value>& first, const std::vector<Value>& second) {
    const auto widen = [](const Value& value) {
        Vec4 wide = Vec4::Zero();
        if constexpr (std::is_arithmetic_v<Value>) {
            wide.x() = value;
        } else {
            wide.head(value.size()) = value;
        }
        return wide;
    };
    return {mapped(first, widen), mapped(second, widen)};
}

/// The attributes that both meshes have. One that only one has is added to `changes`.
std::vector<Attribute> shared_attributes(std::vector<Change>& changes, const Mesh& first,
                                         const Mesh& second) {
    constexpr double uv_noise = 1e-5;    // A twelfth of a texel of the largest texture.
    constexpr double color_noise = 2e-4; // Less than the darkest step of 8-bit sRGB.
    std::vector<Attribute> attributes{
        {ChangeKind::uv, "UVs", uv_noise, widened(first.uvs, second.uvs)},
        {ChangeKind::timing, "birth times", time_noise, widened(first.births, second.births)}};
    if (!first.colors.empty() || !second.colors.empty()) {
        attributes.push_back(
            {ChangeKind::color, "vertex colours", color_noise, {first.colors, second.colors}});
        attributes.back().values[0].resize(first.positions.size(), Vec4::Ones());
        attributes.back().values[1].resize(second.positions.size(), Vec4::Ones());
    }
    std::erase_if(attributes, [&](const Attribute& attribute) {
        if (attribute.values[0].empty() != attribute.values[1].empty()) {
            changes.push_back({attribute.kind, fmt::format("only one has {}", attribute.name)});
        }
        return attribute.values[0].empty() || attribute.values[1].empty();
    });
    return attributes;
}

/// A float's rounding, as a share of its size.
constexpr double float_share = std::numeric_limits<float>::epsilon();

/// How much the value at `spot` can change over `slide` metres within its triangle. `mixed` adds
/// the error of interpolating across the triangle, which a finer mesh lacks. That is 0 at a corner.
Vec4 slack_at(const PosedMesh& posed, const std::vector<Vec4>& values, const Spot& spot,
              double slide, bool mixed) {
    const auto [first, second, third] = spot.corners;
    const Vec4 spread = values[first].cwiseMax(values[second]).cwiseMax(values[third]) -
                        values[first].cwiseMin(values[second]).cwiseMin(values[third]);
    const Eigen::Matrix<double, 4, 3> slopes =
        (values[second] - values[first]) *
            (posed.positions[third] - posed.positions[first]).transpose() -
        (values[third] - values[first]) *
            (posed.positions[second] - posed.positions[first]).transpose();
    const double area = area_normal(posed.positions, spot.corners).norm();
    return spread.cwiseMin(slopes.rowwise().norm() * slide / std::max(area, 1e-30)) +
           spread * (mixed ? 1 - spot.weights.maxCoeff() : 0);
}

/// Whether more than `share` of the spots of either mesh have no partner on the other: a spot
/// within `slide` for which `agree(side, own, other)` holds. A share is judged from a sample.
template <class Agree>
bool lack_partners(const Both<PosedMesh>& posed, const Both<std::vector<Spot>>& spots, double slide,
                   double share, const Agree& agree) {
    constexpr std::size_t sample_size = 1000;
    constexpr double rounding = 1e-9; // Metres, so that a slide of 0 finds the same point.
    for (std::size_t side = 0; side < 2; ++side) {
        const std::size_t stride = share > 0 ? 1 + spots[side].size() / sample_size : 1;
        double spare = share * static_cast<double>(spots[side].size());
        std::size_t hint = 0;
        for (std::size_t index = 0; index < spots[side].size(); index += stride) {
            const Spot& own = spots[side][index];
            const auto accept = [&](const Spot& other) { return agree(side, own, other); };
            const Vec3 point = value_at(posed[side].positions, own);
            if (!any_within(posed[1 - side], point, slide + rounding, hint, accept)) {
                spare -= static_cast<double>(stride);
            }
            if (spare < 0) {
                return true;
            }
        }
    }
    return false;
}

/// The most times that any one triangle is drawn. A blended one shows stronger each time.
std::size_t most_copies(const PosedMesh& posed) {
    std::map<std::array<float, 5>, std::size_t> copies;
    std::size_t most = 1;
    const Mesh& mesh = *posed.mesh;
    for_visible_triangles(mesh, posed.positions, [&](const Triangle& corners) {
        const Spot centre{corners, Vec3::Ones()};
        const Vec3 place = value_at(posed.positions, centre);
        const double u = mesh.uvs.empty() ? 0 : value_at(mesh.uvs, centre).x();
        const double birth = mesh.births.empty() ? 0 : value_at(mesh.births, centre);
        most = std::max(most, ++copies[{narrow(place.x()), narrow(place.y()), narrow(place.z()),
                                        narrow(u), narrow(birth)}]);
    });
    return most;
}

} // namespace

std::vector<Change> compare_materials(const Surface& first, const Surface& second) {
    Both<std::map<std::string, std::string>> properties{material_properties(first),
                                                        material_properties(second)};
    if (first.others && second.others) {
        properties[0].insert(first.others->begin(), first.others->end());
        properties[1].insert(second.others->begin(), second.others->end());
    }
    std::vector<Change> changes;
    for (const auto& [name, values] : joined(properties)) {
        if (values[0] != values[1]) {
            changes.push_back({ChangeKind::material, "material " + note_text({"", name, values})});
        }
    }
    // By pixels, so that another encoder or a larger copy of a flat colour is no change.
    if (!first.texture || !second.texture ||
        (first.texture->width == second.texture->width &&
         first.texture->rgba == second.texture->rgba)) {
        return changes;
    }
    const double steps = std::max(texel_change(first, second), texel_change(second, first));
    if (steps > 0) {
        changes.push_back({ChangeKind::material,
                           fmt::format("material texture: colours differ by up to {}/255", steps)});
    }
    return changes;
}

std::vector<Change> compare_vertices(const Mesh& first, const Mesh& second) {
    std::vector<Change> changes;
    std::vector<Attribute> attributes = shared_attributes(changes, first, second);
    // Normals follow positions, so they are a change of their own only where nothing has moved.
    if (first.positions == second.positions) {
        constexpr double half_degree = 1e-2;
        attributes.push_back(
            {ChangeKind::normal, "normals", half_degree, widened(first.normals, second.normals)});
        attributes.push_back(
            {ChangeKind::normal, "tangents", half_degree, {first.tangents, second.tangents}});
    }
    for (const auto& [kind, name, noise, values] : attributes) {
        if (values[0].empty() || values[1].empty()) {
            continue;
        }
        double largest = 0;
        for (const std::uint32_t vertex : first.indices) {
            const Vec4& own = values[0][vertex];
            const Vec4 gap = (own - values[1][vertex]).cwiseAbs();
            largest = std::max(largest, (gap - own.cwiseAbs() * float_share).maxCoeff());
        }
        if (largest > noise) {
            changes.push_back({kind, fmt::format("{} differ by up to {:.3g}", name, largest)});
        }
    }
    return changes;
}

std::vector<Change> compare_spots(const Both<PosedMesh>& posed, double tolerance, bool one_sided) {
    std::vector<Change> changes;
    const Both<std::vector<Spot>> spots{shown_spots(posed[0]), shown_spots(posed[1])};
    for (const Attribute& attribute : shared_attributes(changes, *posed[0].mesh, *posed[1].mesh)) {
        const bool is_uv = attribute.kind == ChangeKind::uv;
        // UVs that are laid by length grow faster on a finer mesh, whose path is longer. The share
        // that they gain is under the tolerance in metres, and is allowed up to `most_uv_drift`.
        constexpr double most_uv_drift = 0.02;
        const double drift = float_share + (is_uv ? std::min(tolerance, most_uv_drift) : 0);
        const auto agreeing = [&](double slide, bool mixed) {
            return [&, slide, mixed](std::size_t side, const Spot& own, const Spot& other) {
                const Both<std::vector<Vec4>>& values = attribute.values;
                const Vec4 value = value_at(values[side], own);
                const Vec4 slack = value.cwiseAbs() * drift +
                                   slack_at(posed[1 - side], values[1 - side], other, slide, mixed);
                const Vec4 gap = (value - value_at(values[1 - side], other)).cwiseAbs();
                return (gap - slack).maxCoeff() <= attribute.noise;
            };
        };
        // Birth times fix each row of a static trail in place. Otherwise, as in a rope's crease or
        // a fast swing, two meshes can draw one shape with their rows far apart along it. Then
        // every spot needs a partner within the mesh's width, and only half within the tolerance.
        const bool fixed = !posed[0].mesh->births.empty();
        const double slide = tolerance + (fixed ? 0 : shown_width(posed));
        if (lack_partners(posed, spots, slide, 0, agreeing(slide, true)) ||
            (!fixed && lack_partners(posed, spots, tolerance, 0.5, agreeing(tolerance, !is_uv)))) {
            changes.push_back({attribute.kind, fmt::format("{} differ", attribute.name)});
        }
    }
    const auto face_alike = [&](std::size_t side, const Spot& own, const Spot& other) {
        return dot(area_normal(posed[side].positions, own.corners),
                   area_normal(posed[1 - side].positions, other.corners)) >= 0;
    };
    // The share of spots that may face another way. Different meshes crease in different places.
    const double creased = posed[0].positions == posed[1].positions ? 0 : 0.5;
    if (one_sided && lack_partners(posed, spots, tolerance, creased, face_alike)) {
        changes.push_back({ChangeKind::normal, "triangles face the other way"});
    }
    const Both<std::size_t> copies{most_copies(posed[0]), most_copies(posed[1])};
    if (copies[0] != copies[1]) {
        changes.push_back({ChangeKind::missing,
                           fmt::format("copies of a triangle: {} -> {}", copies[0], copies[1])});
    }
    return changes;
}

} // namespace trailbake
