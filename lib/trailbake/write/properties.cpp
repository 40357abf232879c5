#include "trailbake/write/properties.h"

#include "trailbake/anim/motion.h"
#include "trailbake/core/text.h"
#include "trailbake/import/gltf/accessor.h"
#include "trailbake/import/gltf/references.h"

#include <map>
#include <numbers>

// Clips know only nodes. So each number of a property gets a node of its own, a "lane", whose scale
// it is, and the clip's edits are made again on that larger rig. A scale mixes as plain numbers do,
// and is never taken for root motion. Below its mesh's node, a lane falls under that node's mask.

namespace trailbake {
namespace {

/// A property as the source has it.
struct SourceProperty {
    const GltfJson* channel = nullptr;
    std::map<std::size_t, const GltfJson*> samplers; ///< By animation.
    int node = no_node;                              ///< In the file, if the property is a node's.
};

/// The JSON pointer to what a channel animates; empty if it names nothing.
GltfJson channel_pointer(const GltfJson& target) {
    const GltfJson::json_pointer pointer("/extensions/KHR_animation_pointer/pointer");
    if (target.contains("node")) {
        return fmt::format("/nodes/{}/{}", gltf_size(target, "node"),
                           target.at("path").get<std::string>());
    }
    return target.value(pointer, GltfJson(""));
}

/// By pointer. The transforms of nodes and whatever belongs to an effect are left out.
std::map<std::string, SourceProperty> find_properties(const GltfJson& json) {
    std::map<std::string, SourceProperty> properties;
    const GltfJson& animations = gltf_array(json, "animations");
    for (std::size_t index = 0; index < animations.size(); ++index) {
        for (const GltfJson& channel : gltf_array(animations[index], "channels")) {
            GltfJson pointer = channel_pointer(channel.at("target"));
            const auto& text = pointer.get_ref<const std::string&>();
            const std::optional<GltfReference> object = pointer_reference(pointer);
            const bool of_node = object && object->table == "nodes";
            const std::vector<std::string_view> steps = split(text, '/');
            const bool moves_node = of_node && steps.size() == 4 && steps.back() != "weights";
            if (!text.starts_with('/') || moves_node ||
                (object && !owner_of(json.at(object->table).at(object->index)).empty())) {
                continue;
            }
            SourceProperty& property =
                properties.try_emplace(text, SourceProperty{&channel}).first->second;
            property.samplers[index] =
                &animations[index].at("samplers").at(gltf_size(channel, "sampler"));
            property.node = of_node ? static_cast<int>(object->index) : no_node;
        }
    }
    return properties;
}

/// What glTF and its extensions take for a member that is left out.
double default_number(std::string_view pointer) {
    constexpr auto defaults = std::to_array<std::pair<std::string_view, double>>(
        {{"/alphaCutoff", 0.5},
         {"/baseColorFactor", 1},
         {"/metallicFactor", 1},
         {"/roughnessFactor", 1},
         {"/scale", 1},
         {"/strength", 1},
         {"/emissiveStrength", 1},
         {"/color", 1},
         {"/intensity", 1},
         {"/outerConeAngle", std::numbers::pi / 4},
         {"/ior", 1.5},
         {"/specularFactor", 1},
         {"/specularColorFactor", 1},
         {"/attenuationColor", 1},
         {"/iridescenceIor", 1.3},
         {"/iridescenceThicknessMinimum", 100},
         {"/iridescenceThicknessMaximum", 400},
         {"/diffuseTransmissionColorFactor", 1},
         {"/visible", 1},
         {"/selectable", 1},
         {"/hoverable", 1}});
    const auto found = std::ranges::find_if(
        defaults, [&](const auto& entry) { return pointer.ends_with(entry.first); });
    return found == defaults.end() ? 0 : found->second;
}

/// One of a property's numbers where no clip animates it.
double rest_number(const GltfJson& json, const std::string& pointer, int node, std::size_t lane) {
    std::vector<std::string> places{pointer};
    if (const std::size_t weights = pointer.find("/weights");
        node != no_node && weights != std::string::npos) {
        places.push_back(fmt::format("/meshes/{}{}",
                                     gltf_size(json.at("nodes").at(node), "mesh", 0),
                                     pointer.substr(weights)));
    }
    for (const std::string& place : places) {
        if (const GltfJson::json_pointer at(place); json.contains(at)) {
            const GltfJson& value = json.at(at).is_array() ? json.at(at).at(lane) : json.at(at);
            return value.is_boolean() ? (value.get<bool>() ? 1 : 0) : value.get<double>();
        }
    }
    return default_number(pointer);
}

/// A sampler's keys, as a channel for each number of the value.
std::vector<Channel> read_lanes(const GltfFile& file, const GltfJson& sampler) {
    Channel empty{read_accessor(file, sampler, "input").numbers};
    const std::string mode = sampler.value("interpolation", "LINEAR");
    if (mode != "LINEAR") {
        empty.interpolation = mode == "STEP" ? Interpolation::step : Interpolation::cubic;
    }
    const std::vector<double> numbers = read_accessor(file, sampler, "output").numbers;
    const std::size_t rows =
        empty.times.size() * (empty.interpolation == Interpolation::cubic ? 3 : 1);
    if (numbers.size() % rows != 0) {
        fail("a sampler has {} numbers for {} keys. Export the file again", numbers.size(),
             empty.times.size());
    }
    std::vector<Channel> lanes(numbers.size() / rows, empty);
    for (std::size_t index = 0; index < numbers.size(); ++index) {
        lanes[index % lanes.size()].values.emplace_back(Vec4::Constant(numbers[index]));
    }
    return lanes;
}

/// A property's lanes in the larger rig.
struct Lanes {
    SourceProperty source;
    int first = 0;
    int count = 0;
    /// By animation, as the edits ask for them. None if the clips in use leave the property alone.
    std::map<std::size_t, std::vector<Channel>> keys;
};

Lanes add_lanes(Rig& rig, const GltfFile& file, const std::string& pointer,
                const SourceProperty& property, int parent) {
    const std::size_t count = read_lanes(file, *property.samplers.begin()->second).size();
    Lanes lanes{property, static_cast<int>(rig.nodes.size()), static_cast<int>(count)};
    for (std::size_t lane = 0; lane < count; ++lane) {
        const auto number = static_cast<int>(rig.nodes.size());
        const double rest = rest_number(file.json, pointer, property.node, lane);
        // No name that a user gives can select it, and none pairs it with another.
        rig.nodes.push_back({.name = fmt::format("\n{}", number),
                             .parent = parent,
                             .rest = {.scale = Vec3::Constant(rest)},
                             .number = number});
    }
    return lanes;
}

std::optional<Track> lane_track(const GltfFile& file, std::vector<Lanes>& all, const Clip& clip,
                                int node) {
    Lanes& lanes = *std::prev(std::ranges::upper_bound(all, node, {}, &Lanes::first));
    const auto sampler =
        clip.animation ? lanes.source.samplers.find(*clip.animation) : lanes.source.samplers.end();
    if (sampler == lanes.source.samplers.end()) {
        return std::nullopt;
    }
    std::vector<Channel>& keys = lanes.keys[sampler->first];
    if (keys.empty()) {
        keys = read_lanes(file, *sampler->second);
    }
    if (std::ssize(keys) != lanes.count) {
        fail("a channel has {} numbers for each key, and in another clip {}. Export the file again",
             keys.size(), lanes.count);
    }
    return keyed_track({}, {}, {}, keys[node - lanes.first]);
}

Property describe_property(const GltfJson& json, const SourceProperty& source,
                           std::vector<Track> lanes) {
    constexpr std::size_t unsigned_byte = 5121;
    const GltfJson& output =
        json.at("accessors").at(gltf_size(*source.samplers.begin()->second, "output"));
    return {*source.channel, output.at("type").get<std::string>(),
            gltf_size(output, "componentType") == unsigned_byte &&
                !output.value("normalized", false),
            std::move(lanes)};
}

} // namespace

std::vector<Property> edited_properties(const Scene& scene, const GltfFile& source,
                                        const ClipOrigin& origin) {
    Scene larger = scene;
    const std::vector<int> rig_indices = indices_by_number(scene.rig);
    std::vector<Lanes> all;
    for (const auto& found : find_properties(source.json)) {
        const int parent = found.second.node == no_node ? no_node : rig_indices[found.second.node];
        all.push_back(add_lanes(larger.rig, source, found.first, found.second, parent));
    }
    if (all.empty()) {
        return {};
    }
    for (std::size_t index = 0; index < scene.clips.size(); ++index) {
        larger.clips[index].track = [&, index](int node) {
            const Clip& clip = scene.clips[index];
            return node < all.front().first ? clip.track(node)
                                            : lane_track(source, all, clip, node);
        };
    }
    const Clip edited = origin.edit_again(larger);
    std::vector<Property> properties;
    for (const Lanes& lanes : all) {
        std::vector<Track> tracks;
        tracks.reserve(lanes.count);
        for (int lane = 0; lane < lanes.count; ++lane) {
            tracks.push_back(track_or_rest(larger.rig, edited, lanes.first + lane));
        }
        if (!lanes.keys.empty()) {
            properties.push_back(describe_property(source.json, lanes.source, std::move(tracks)));
        }
    }
    return properties;
}

} // namespace trailbake
