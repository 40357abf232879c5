#pragma once

#include "trailbake/anim/clip.h"

#include <pugixml.hpp>

namespace trailbake {

/// The keys of one <channel>.
struct ColladaChannel {
    std::string target; ///< Within its node, such as "rotateZ.ANGLE".
    std::vector<double> times;
    std::vector<double> values; ///< The same count for each time.
};

/// Throws unless the element's text is all finite numbers.
std::vector<double> collada_numbers(pugi::xml_node element);

/// The child of a <node> that a channel moves; empty if it aims at something else.
pugi::xml_node collada_step(pugi::xml_node node, std::string_view target);

Transform collada_rest(pugi::xml_node node);

/// A <node> under LINEAR channels, with time 0 at `start`.
Track collada_track(pugi::xml_node node, const std::vector<ColladaChannel>& channels, double start);

} // namespace trailbake
