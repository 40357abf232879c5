#pragma once

#include "trailbake/anim/clip.h"
#include "trailbake/core/time.h"
#include "trailbake/import/fbx/transform.h"

namespace trailbake::fbx {

/// How a layer's values combine with those of the layers below it.
struct Blending {
    enum class Mode { add, replace, mix };
    Mode mode = Mode::replace;
    bool rotation_by_channel = false; ///< Otherwise as quaternions.
    bool scale_by_channel = false;    ///< Otherwise as factors.
};

struct TakeLayer {
    std::size_t object = 0;
    Blending blending;
    double weight = 100;                    ///< Per cent.
    std::optional<std::size_t> weight_node; ///< The curve node that animates it.
};

/// An AnimationStack, with no curve decoded.
struct Take {
    std::string name;
    Span ticks;
    std::vector<TakeLayer> layers; ///< Those that play, lowest first.
    /// Each of their AnimationCurveNode objects, and the place of its layer in `layers`.
    std::map<std::size_t, std::size_t> curve_nodes;
    std::size_t object = 0;
};

std::vector<Take> read_takes(const Document& document);

/// Decodes the curves of one model. Empty if the take does not touch it.
std::optional<Track> read_track(const Document& document, const Take& take, std::size_t model);

/// A property with curves, other than a node's place; or the weight of a blend shape.
struct AnimatedProperty {
    std::size_t object = 0;
    std::string_view name;
    Vec3 rest = Vec3::Zero();
    std::vector<Link> links; ///< From its curve nodes, in all takes.
    bool is_vector = false;
    bool is_event = false; ///< One number that an animator added to a model, and did not hide.
};

/// In the order of the rig's properties.
std::vector<AnimatedProperty> read_animated_properties(const Document& document);

/// Empty if the take does not touch it.
std::optional<Track> read_track(const Document& document, const Take& take,
                                const AnimatedProperty& property);

/// Seconds from the take's start in which the property is above a half. None if it has no curve.
std::vector<Span> spans_switched_on(const Document& document, const Take& take,
                                    const AnimatedProperty& property);

/// How a key leads to the next.
enum class Join { hold, take_next, linear, cubic };

/// A Bezier handle: its slope in value per tick, and the share of the segment's time it reaches.
struct Tangent {
    double slope = 0;
    double weight = 1.0 / 3;
};

struct Key {
    double tick = 0; ///< A double holds every tick of the first 54 hours exactly.
    double value = 0;
    Join join = Join::linear;
    Tangent left;
    Tangent right;
};

/// What a curve does before its first key or after its last.
enum class Beyond { hold, slope, repeat, mirror, relative };

struct Extrapolation {
    Beyond mode = Beyond::hold;
    double cycles = 0; ///< 0 unless the keys repeat. May be infinite.
};

/// One number over time.
struct KeyCurve {
    std::vector<Key> keys; ///< Ticks do not fall.
    Extrapolation before;
    Extrapolation after;
};

/// Decodes an AnimationCurve record, and derives the tangents that it does not store.
KeyCurve read_curve(const Document& document, const Record& record);

/// The curve must have at least one key.
double curve_value(const KeyCurve& curve, double tick);

bool curve_is_flat(const KeyCurve& curve);

/// Ticks, in no order, with those of repeated cycles.
struct Breaks {
    std::vector<double> corners;
    std::vector<double> jumps; ///< The corners at which a value changes at once.
};

/// Adds the curve's breaks within `ticks`. Keys less than `instant` ticks apart make a jump.
void add_breaks(Breaks& breaks, const KeyCurve& curve, Span ticks, double instant);

} // namespace trailbake::fbx
