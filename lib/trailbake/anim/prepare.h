#pragma once

#include "trailbake/anim/mixing/layers.h"
#include "trailbake/core/table.h"

namespace trailbake {

/// A clip, or a part of it in its own time.
struct Excerpt {
    const Clip* clip = nullptr;
    std::optional<Span> range;
};

/// Those of BlendOptions that hold a time or a name, for one clip: in seconds, with nodes and
/// clips.
struct Mixing {
    Excerpt second;
    double start = 0;
    std::optional<double> duration;
    double least_duration = 0; ///< Of a blend without `duration` or a number of cycles.
    std::optional<Curve> weight;
    std::optional<Curve> speed;
    std::map<int, double> masks;
    int align = no_node;

    std::vector<Excerpt> then;
    std::vector<double> cross_fades;

    Excerpt added;
    Curve add_weight = constant_curve(1);
    double add_start = 0;
};

/// The options as they were `given`, and in the same way those that need a clip.
struct Edits {
    MotionOptions given;
    std::optional<Span> range;
    std::optional<int> root; ///< As find_roots takes it.
    Mixing blend;

    /// Whether the clips of a blend repeat. Only then is their root motion mixed as velocity.
    bool blend_wraps() const {
        return given.blend.sync == Sync::phase || given.loop || given.cycles;
    }
    Roots roots_of(const Rig& rig, const Clip& clip) const {
        return find_roots(rig, clip, root, given.root_axes);
    }
    Curve eased(const Curve& curve) const {
        return {curve.keys, curve.values, given.blend.ease.value_or(curve.easing)};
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

/// What a curve's values are. None is below 0.
struct Quantity {
    std::string_view name;  ///< Of its column.
    std::string_view other; ///< The title of another quantity, which must not be taken for it.
    Measure measure = Measure::number;
    double most = 0;
};

constexpr Quantity weight_quantity{"weight", "speed", Measure::number, 1};
constexpr Quantity speed_quantity{"speed", "weight", Measure::speed, 1e6};

/// A curve over seconds, from a table with a time and a value in each row. In JSON the rows may
/// stand beside an "ease". Throws for a value out of range, or a time that does not rise.
Curve read_curve_file(const Path& path, const Quantity& quantity);

} // namespace trailbake
