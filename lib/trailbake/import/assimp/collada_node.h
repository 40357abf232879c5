#pragma once

#include "trailbake/anim/clip.h"
#include "trailbake/import/assimp/xml.h"

namespace trailbake {

/// The keys of one <channel>.
struct ColladaChannel {
    std::string target; ///< Within its node, such as "rotateZ.ANGLE".
    std::vector<double> times;
    std::vector<double> values; ///< The same count for each time.
};

/// Throws unless the element's text is all finite numbers.
std::vector<double> collada_numbers(const XmlElement& element);

/// The child of a <node> that a channel moves; null if it aims at something else.
const XmlElement* collada_step(const XmlElement& node, std::string_view target);

/// The rest transform of each <node>.
std::vector<Transform> collada_rests(const std::vector<const XmlElement*>& nodes);

/// A <node> under LINEAR channels, with time 0 at `start`.
Track collada_track(const XmlElement& node, std::vector<ColladaChannel> channels, double start);

} // namespace trailbake
