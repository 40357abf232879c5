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

} // namespace trailbake::fbx
