#include "trailbake/write/bounds.h"
#include "trailbake/write/fbx/effect.h"

namespace trailbake::fbx {
namespace {

/// An FBX file states one frame rate. This is the least multiple of the fastest animation's that
/// every rate divides, or else the first to reach `high_rate`, where little is lost between frames.
double common_rate(const EffectFile& effect) {
    constexpr double high_rate = 600;
    std::vector<double> rates = mapped(effect.clips, [](const HostClip& host) {
        return host.key_rate.in_clip(host.clip.frame_rate).value_or(30);
    });
    rates.resize(std::max<std::size_t>({rates.size(), effect.baked.animations.size(), 1}), 30);
    for (std::size_t index = 0; index < effect.baked.animations.size(); ++index) {
        const double own = effect.baked.animations[index].rate;
        rates[index] = own > 0 ? own : rates[index];
    }
    const double fastest = std::ranges::max(rates);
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
} // namespace trailbake::fbx

trailbake::Bytes trailbake::write_fbx(EffectFile&& effect) {
    using namespace fbx;
    Builder file = empty_file(common_rate(effect));
    const auto timelines = mapped(effect.baked.animations, [&](const Animation& animation) {
        return add_take(file, animation.name, animation.duration);
    });
    add_bounds_triangle(effect.baked);
    add_effect(file, effect, {Affine(Eigen::Scaling(centimetres_per_metre))}, timelines);
    return finish_file(std::move(file));
}
