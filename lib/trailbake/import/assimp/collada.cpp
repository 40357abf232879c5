#include "trailbake/import/assimp/collada.h"

#include "trailbake/core/error.h"
#include "trailbake/core/text.h"
#include "trailbake/import/assimp/collada_node.h"

#include <map>

namespace trailbake {
namespace {

using XmlElements = std::vector<const XmlElement*>;

struct ColladaFile {
    Bytes bytes;
    XmlElement root;
    std::map<std::string, const XmlElement*> by_id;
    XmlElements nodes; ///< Parents first, as in the rig.
};

/// The <channel> elements that move each <node>.
using ChannelsByNode = std::map<const XmlElement*, XmlElements>;

void index_ids(ColladaFile& file, const XmlElement& element) {
    if (std::string id = element.attribute("id"); !id.empty()) {
        file.by_id.emplace(std::move(id), &element);
    }
    for (const XmlElement& child : element.children) {
        index_ids(file, child);
    }
}

const XmlElement& follow(const ColladaFile& file, const XmlElement& from, std::string_view key) {
    const std::string url = from.attribute(key);
    const auto found = file.by_id.find(url.substr(url.starts_with('#') ? 1 : 0));
    if (found == file.by_id.end()) {
        fail("a <{}> points to '{}', which is not in the file. Export it again", from.name, url);
    }
    return *found->second;
}

void collect_nodes(ColladaFile& file, const XmlElement& parent, int number,
                   std::vector<Node>& nodes) {
    for (const XmlElement& child : parent.children) {
        if (child.name == "node") {
            const std::string name = child.attribute("name");
            nodes.push_back({name.empty() ? child.attribute("id") : name, number});
            file.nodes.push_back(&child);
            collect_nodes(file, child, static_cast<int>(nodes.size()) - 1, nodes);
        }
    }
}

void read_collada_rig(ColladaFile& file, Scene& scene) {
    const XmlElement& instance = file.root.child("scene").child("instance_visual_scene");
    std::vector<Node> nodes;
    collect_nodes(file,
                  instance.name.empty()
                      ? file.root.child("library_visual_scenes").child("visual_scene")
                      : follow(file, instance, "url"),
                  no_node, nodes);
    scene.rig = make_rig(std::move(nodes));
    const std::vector<Transform> rests = collada_rests(file.nodes);
    for (Node& node : scene.rig.nodes) {
        node.rest = rests[node.number];
    }

    const XmlElement& asset = file.root.child("asset");
    const std::string_view up = trim(asset.child("up_axis").text);
    if (up == "Z_UP") {
        scene.up_axis = "+Z";
        scene.rig.to_world.linear() << 1, 0, 0, 0, 0, 1, 0, -1, 0;
    } else if (up == "X_UP") {
        scene.up_axis = "+X";
        scene.rig.to_world.linear() << 0, -1, 0, 1, 0, 0, 0, 0, 1;
    }
    // Some exporters write the unit in the user's locale.
    std::string unit = asset.child("unit").attribute("meter");
    std::replace(unit.begin(), unit.end(), ',', '.');
    const double metres = unit.empty() ? 1 : to_number(unit).value_or(0);
    if (metres <= 0) {
        fail("its unit is '{}' metres. Export it again", unit);
    }
    set_unit(scene, metres);
}

std::string target_within_node(const XmlElement& channel) {
    const std::string target = channel.attribute("target");
    return target.substr(target.rfind('/') + 1);
}

void collect_channels(const ColladaFile& file, const XmlElement& element,
                      ChannelsByNode& channels) {
    for (const XmlElement& child : element.children) {
        if (child.name == "animation" || child.name == "library_animations") {
            collect_channels(file, child, channels);
        } else if (child.name == "channel") {
            const std::string target = child.attribute("target");
            const auto node = file.by_id.find(target.substr(0, target.find('/')));
            if (node == file.by_id.end() || node->second->name != "node") {
                continue;
            }
            if (std::count(target.begin(), target.end(), '/') > 1) {
                fail("the channel '{}' is one that Assimp drops. Export it as FBX or glTF", target);
            }
            if (collada_step(*node->second, target_within_node(child)) != nullptr) {
                channels[node->second].push_back(&child);
            }
        }
    }
}

/// The <source> of one of a channel's inputs; an empty element if there is none.
const XmlElement& channel_input(const ColladaFile& file, const XmlElement& channel,
                                std::string_view semantic) {
    for (const XmlElement& input : follow(file, channel, "source").children) {
        if (input.attribute("semantic") == semantic) {
            return follow(file, input, "source");
        }
    }
    return channel.child("source");
}

std::vector<double> channel_times(const ColladaFile& file, const XmlElement& channel) {
    std::vector<double> times =
        collada_numbers(channel_input(file, channel, "INPUT").child("float_array"));
    if (times.empty() || !std::is_sorted(times.begin(), times.end())) {
        fail("the key times of '{}' are not numbers in rising order. Export the file again",
             channel.attribute("target"));
    }
    return times;
}

ColladaChannel read_collada_channel(const ColladaFile& file, const XmlElement& element) {
    ColladaChannel channel{
        target_within_node(element), channel_times(file, element),
        collada_numbers(channel_input(file, element, "OUTPUT").child("float_array"))};
    const std::vector<double>& values = channel.values;
    if (values.empty() || values.size() % channel.times.size() != 0) {
        fail("'{}' has {} values for {} keys. Export the file again", element.attribute("target"),
             values.size(), channel.times.size());
    }
    const auto width = static_cast<std::ptrdiff_t>(values.size() / channel.times.size());
    if (std::equal(values.begin() + width, values.end(), values.begin())) {
        return channel;
    }
    const std::string_view modes =
        channel_input(file, element, "INTERPOLATION").child("Name_array").text;
    for (const std::string_view mode : {"BEZIER", "BSPLINE", "CARDINAL", "HERMITE", "STEP"}) {
        if (modes.find(mode) != std::string_view::npos) {
            fail("'{}' has {} keys, which Assimp would read as linear. Export it with baked or "
                 "sampled animation, or as FBX or glTF",
                 element.attribute("target"), mode);
        }
    }
    return channel;
}

/// `range` is the <animation_clip>, or an empty element.
Clip read_collada_clip(const std::shared_ptr<const ColladaFile>& file, const XmlElement& range,
                       ChannelsByNode by_node) {
    Clip clip{range.attribute(range.attribute("name").empty() ? "id" : "name")};
    const double start = to_number(range.attribute("start")).value_or(0);
    std::vector<double> densest;
    for (const auto& entry : by_node) {
        for (const XmlElement* channel : entry.second) {
            const std::vector<double> times = channel_times(*file, *channel);
            clip.duration = std::max(clip.duration, times.back() - start);
            if (times.size() > densest.size() ||
                (times.size() == densest.size() && times < densest)) {
                densest = times;
            }
        }
    }
    if (const double end = to_number(range.attribute("end")).value_or(start); end > start) {
        clip.duration = end - start;
    }
    clip.frame_rate = guess_frame_rate(densest);
    clip.track = [file, start, by_node = std::move(by_node)](int node) -> std::optional<Track> {
        const auto found = by_node.find(file->nodes[node]);
        if (found == by_node.end()) {
            return std::nullopt;
        }
        std::map<std::string, const XmlElement*> by_target;
        std::vector<ColladaChannel> channels;
        for (const XmlElement* element : found->second) {
            const auto entry = by_target.emplace(target_within_node(*element), element);
            if (entry.second) {
                channels.push_back(read_collada_channel(*file, *element));
            } else if (entry.first->second != element) {
                fail("'{}' has two channels and no clip that chooses one. Export one action",
                     element->attribute("target"));
            }
        }
        return collada_track(*found->first, std::move(channels), start);
    };
    return clip;
}

} // namespace

Scene read_collada_scene(Bytes bytes, const Path& path) {
    const auto file = std::make_shared<ColladaFile>();
    file->bytes = std::move(bytes);
    file->root = parse_xml(file->bytes);
    index_ids(*file, file->root);
    Scene scene{path, std::string(trim("Collada " + file->root.attribute("version")))};
    read_collada_rig(*file, scene);

    for (const XmlElement& range : file->root.child("library_animation_clips").children) {
        ChannelsByNode channels;
        for (const XmlElement& instance : range.children) {
            if (instance.name == "instance_animation") {
                collect_channels(*file, follow(*file, instance, "url"), channels);
            }
        }
        if (!channels.empty()) {
            scene.clips.push_back(read_collada_clip(file, range, std::move(channels)));
        }
    }
    ChannelsByNode all;
    collect_channels(*file, file->root, all);
    if (scene.clips.empty() && !all.empty()) {
        scene.clips.push_back(read_collada_clip(file, {}, std::move(all)));
        scene.clips.back().name = to_text(path.stem());
    }
    make_names_unique(scene.clips);
    return scene;
}

} // namespace trailbake
