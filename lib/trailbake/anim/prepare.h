#pragma once

#include "trailbake/anim/mixing/layers.h"

namespace trailbake {

/// A clip, or a part of it in its own time.
struct Excerpt {
    const Clip* clip = nullptr;
    std::optional<Span> range;
};

/// BlendOptions for one clip: in seconds, with nodes and clips in place of their names.
struct Mixing {
    Excerpt second;
    double start = 0;
    Sync sync = Sync::phase;
    std::optional<double> duration;
    double least_duration = 0; ///< Of a blend without `duration` or a number of cycles.
    std::optional<Curve> weight;
    std::optional<Curve> speed;
    std::vector<double> clip_speeds;
    std::map<int, double> masks;
    double phase_offset = 0;
    int align = no_node;
    std::vector<Excerpt> then;
    std::vector<double> cross_fades;
    Excerpt added;
    Curve add_weight = constant_curve(1);
    double add_start = 0;
    std::optional<Easing> ease;
    RotationBlend rotation = RotationBlend::nlerp;

    Curve eased(const Curve& curve) const {
        return {curve.keys, curve.values, ease.value_or(curve.easing)};
    }
};

/// MotionOptions in the same way.
struct Edits {
    Resampling resample;
    std::optional<Span> range;
    double time_scale = 1;
    bool reverse = false;
    std::optional<int> cycles;
    bool loop = false;
    std::optional<int> root; ///< As find_roots takes it.
    RootAxes root_axes = RootAxes::xz;
    bool mirror = false;
    std::optional<Vec3> travel;
    bool travels_at_speed = false;
    Mixing blend;

    /// Whether the clips of a blend repeat. Only then is their root motion mixed as velocity.
    bool blend_wraps() const { return blend.sync == Sync::phase || loop || cycles; }
    Roots roots_of(const Rig& rig, const Clip& clip) const {
        return find_roots(rig, clip, root, root_axes);
    }
};

struct Prepared {
    Clip clip;
    BlendReport blend;
};

/// The rate at which `clip` is keyed; empty if its curves are used as they are.
std::optional<double> resample_rate(const Clip& clip, const Resampling& resampling);

/// Applies `options` to `chosen`. The result refers to none of the arguments.
/// Errors name the option.
Prepared prepare_clip(const Rig& rig, const Clip& chosen, const Edits& options);

/// Lays out the blend of two clips that `options` asks for. Errors name the option.
Layers blend_layers(const Rig& rig, const Clip& first, const Clip& second, const Edits& options);

/// Lays out clips in turn. Each starts one cross-fade before the end of the one before, so fades
/// overlap where a clip is shorter than its two. A pose lasts as long as its fades.
/// Errors name the option.
Layers sequence_layers(const Rig& rig, const std::vector<Clip>& clips, const Edits& options);

} // namespace trailbake
