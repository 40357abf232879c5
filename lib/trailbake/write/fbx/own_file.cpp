#include "trailbake/write/bounds.h"
#include "trailbake/write/fbx/effect.h"
#include "trailbake/write/fbx/format.h"

namespace trailbake::fbx {
namespace {

/// An FBX file states one frame rate. This is the least multiple of the fastest animation's that
/// every rate divides, or else the first to reach `high_rate`, where little is lost between frames.
double common_rate(const EffectFile& effect) {
    constexpr double high_rate = 600;
    std::vector<double> rates;
    rates.reserve(effect.baked.animations.size());
    for (const Animation& animation : effect.baked.animations) {
        rates.push_back(animation.rate > 0 ? animation.rate : effect.key_rate);
    }
    const double fastest = rates.empty() ? effect.key_rate : std::ranges::max(rates);
    for (int multiple = 1;; ++multiple) {
        const double common = fastest * multiple;
        const auto divides = [&](double rate) {
            return std::abs(std::remainder(common, rate)) < 1e-6;
        };
        if (common >= high_rate || std::ranges::all_of(rates, divides)) {
            return common;
        }
    }
}

} // namespace

Bytes write_effect(EffectFile&& effect) {
    Builder file = empty_file(common_rate(effect));
    std::vector<Timeline> timelines;
    timelines.reserve(effect.baked.animations.size());
    for (const Animation& animation : effect.baked.animations) {
        timelines.push_back(add_take(file, animation.name, animation.duration));
    }
    add_bounds_triangle(effect.baked);
    add_effect(file, effect, {Affine(Eigen::Scaling(centimetres_per_metre))}, timelines);
    return finish_file(std::move(file));
}

} // namespace trailbake::fbx
