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

/// By pixels, so that another encoder or a larger copy of a flat colour is no change.
double texture_change(const Surface& first, const Surface& second) {
    if (first.texture->width == second.texture->width &&
        first.texture->rgba == second.texture->rgba) {
        return 0;
    }
    return std::max(texel_change(first, second), texel_change(second, first));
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
    if (const double steps = first.texture && second.texture ? texture_change(first, second) : 0;
        steps > 0) {
        changes.push_back({ChangeKind::material,
                           fmt::format("material texture: colours differ by up to {}/255", steps)});
    }
    return changes;
}

} // namespace trailbake
