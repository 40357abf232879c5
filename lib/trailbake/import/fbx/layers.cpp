#include "trailbake/import/fbx/layers.h"

namespace trailbake::fbx {
namespace {

/// Each factor's share of its effect. A mirror stays a mirror.
Vec3 weighted_scale(const Vec3& scale, double weight) {
    return scale.unaryExpr([&](double factor) {
        return weight > 0 ? std::copysign(std::pow(std::abs(factor), weight), factor) : 1;
    });
}

} // namespace

Blending read_blending(const Properties& layer) {
    constexpr std::array modes{Blending::Mode::add, Blending::Mode::replace, Blending::Mode::mix};
    const auto mode = static_cast<std::uint64_t>(layer.integer("BlendMode"));
    return {mode < modes.size() ? modes[mode] : Blending::Mode::replace,
            layer.integer("RotationAccumulationMode") != 0,
            layer.integer("ScaleAccumulationMode") != 0};
}

void apply_layer(NodeProperties& placement, Component part, const Vec3& value,
                 const Blending& blending, double weight) {
    Vec3& below = placement.parts[part];
    const bool adds = blending.mode == Blending::Mode::add;
    if (blending.mode == Blending::Mode::replace) {
        below = value;
    } else if (part == rotation && !blending.rotation_by_channel) {
        const AxisOrder order = axis_order(placement);
        const Quat from = from_euler(below, order);
        const Quat to = from_euler(value, order);
        below = to_euler(
            adds ? from * slerp(Quat::Identity(), to, weight) : slerp(from, to, weight), order);
    } else if (part == scaling && !blending.scale_by_channel) {
        below = weighted_scale(below, adds ? 1 : 1 - weight)
                    .cwiseProduct(weighted_scale(value, weight));
    } else {
        below = adds ? Vec3(below + value * weight) : mix(below, value, weight);
    }
}

} // namespace trailbake::fbx
