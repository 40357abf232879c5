#pragma once

#include "trailbake/anim/clip.h"
#include "trailbake/core/time.h"
#include "trailbake/import/fbx/layers.h"

namespace trailbake::fbx {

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
};

std::vector<Take> read_takes(const Document& document);

/// Whether the take has a curve for this part of a model.
bool has_curves(const Document& document, const Take& take, std::size_t model, Component part);

/// Decodes the curves of one model. Empty if the take does not touch it.
std::optional<Track> read_track(const Document& document, const Take& take, std::size_t model);

/// The curve nodes of one number that an animator added to a model.
struct UserProperty {
    std::string_view name;
    double rest = 0;
    std::vector<std::size_t> curve_nodes; ///< Of all takes.
};

/// Those that have curves, and are not hidden.
std::vector<UserProperty> read_user_properties(const Document& document);

/// Seconds from the take's start in which the property is above a half. None if it has no curve.
std::vector<Span> spans_switched_on(const Document& document, const Take& take,
                                    const UserProperty& property);

} // namespace trailbake::fbx
