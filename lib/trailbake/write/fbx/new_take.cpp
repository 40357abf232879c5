#include "trailbake/import/fbx/marks.h"
#include "trailbake/import/fbx/take.h"
#include "trailbake/write/fbx/copy.h"

namespace trailbake::fbx {

Timeline add_new_take(Builder& file, const Scene& character, const Clip& clip) {
    const Document& document = *character.fbx;
    const Timeline timeline =
        add_take(file, clip.name, clip.duration, {user_text(marks::motion, "added")});
    const std::vector<double> times = frame_times(file, clip.duration);
    int index = 0;
    for (const Node& node : character.rig.nodes) {
        const std::optional<Track> track = node.of_effect ? std::nullopt : clip.track(index);
        ++index;
        if (!track) {
            continue;
        }
        const std::size_t model = document.models[node.number];
        const NodeKeys keys =
            to_node_keys(read_placement(properties_of(document, model)), mapped(times, track->at));
        for (std::size_t part = 0; part < keys.size(); ++part) {
            add_curves(file, timeline, id_of(document, model), keyed_components[part], times,
                       keys[part]);
        }
    }
    for (const AnimatedProperty& property : read_animated_properties(document)) {
        if (const std::optional<Track> track = clip.track(index++)) {
            const auto values =
                mapped(times, [&](double time) { return track->at(time).translation; });
            add_curves(file, timeline,
                       {id_of(document, property.object), property.name, property.name,
                        property.is_vector, !track->steps.empty()},
                       times, values);
        }
    }
    return timeline;
}

} // namespace trailbake::fbx
