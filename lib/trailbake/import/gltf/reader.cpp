#include "trailbake/core/text.h"
#include "trailbake/core/time.h"
#include "trailbake/import/gltf/file.h"
#include "trailbake/import/import.h"

namespace trailbake {
namespace {

/// The samplers of one node, in the order of `channel_paths`; null where there is none.
using NodeSamplers = std::array<const GltfJson*, 3>;

/// Lists a channel's sampler under the node that it moves. Morph weights and the like move none.
void list_sampler(std::map<std::size_t, NodeSamplers>& by_number, const GltfJson& target,
                  const GltfJson& sampler, std::size_t nodes) {
    std::string_view path = target.at("path").get_ref<const std::string&>();
    std::optional<std::size_t> node;
    if (target.contains("node")) {
        node = gltf_index(target, "node", nodes);
    } else if (path == "pointer") {
        const GltfJson& pointer = target.at("extensions").at("KHR_animation_pointer").at("pointer");
        const auto parts = split(pointer.get_ref<const std::string&>(), '/');
        if (parts.size() == 4 && parts[1] == "nodes") {
            node = gltf_index({{"node", to_number(parts[2]).value_or(-1)}}, "node", nodes);
            path = parts[3];
        }
    }
    const auto found = std::ranges::find(channel_paths, path);
    if (node && found != channel_paths.end()) {
        by_number[*node][found - channel_paths.begin()] = &sampler;
    }
}

std::vector<double> read_key_times(const GltfFile& file, const GltfJson& sampler) {
    Accessor times = read_accessor(file, sampler, "input");
    if (times.width != 1 || !std::ranges::is_sorted(times.numbers)) {
        fail("its key times are not numbers in rising order. Export the file again");
    }
    return std::move(times.numbers);
}

/// Of the `width` numbers of each key, it takes those from `first` on that fit in a value.
Channel read_channel(const GltfFile& file, const GltfJson* sampler, std::size_t width, double start,
                     std::size_t first = 0) {
    if (sampler == nullptr) {
        return {};
    }
    Channel channel{read_key_times(file, *sampler)};
    for (double& time : channel.times) {
        time -= start;
    }
    const std::string mode = sampler->value("interpolation", "LINEAR");
    if (mode == "STEP") {
        channel.interpolation = Interpolation::step;
    } else if (mode == "CUBICSPLINE") {
        channel.interpolation = Interpolation::cubic;
    } else if (mode != "LINEAR") {
        fail("'{}' is not an interpolation of glTF. Export the file again", mode);
    }
    const Accessor values = read_accessor(file, *sampler, "output");
    const std::size_t expected =
        channel.times.size() * (channel.interpolation == Interpolation::cubic ? 3 : 1);
    if (values.numbers.size() != expected * width) {
        fail("a sampler has {} values of {} numbers where its keys need {} of {}. Export the file "
             "again",
             values.count, values.width, expected, width);
    }
    channel.values.assign(expected, Vec4::Zero());
    for (std::size_t index = 0; index < expected; ++index) {
        std::copy_n(&values.numbers[index * width + first], std::min<std::size_t>(width - first, 4),
                    channel.values[index].data());
    }
    return channel;
}

/// Sets `densest` to the animation's longest list of key times.
Clip read_gltf_clip(const std::shared_ptr<const GltfFile>& file, const GltfJson& animation,
                    const std::shared_ptr<const Rig>& rig, std::vector<double>& densest) {
    Clip clip{animation.value("name", "")};
    const GltfJson& samplers = gltf_array(animation, "samplers");
    const std::size_t accessors = gltf_array(file->json, "accessors").size();
    std::vector<bool> input_seen(accessors);
    auto by_number = std::make_shared<std::map<std::size_t, NodeSamplers>>();
    for (const GltfJson& channel : gltf_array(animation, "channels")) {
        const GltfJson& sampler = samplers[gltf_index(channel, "sampler", samplers.size())];
        gltf_index(sampler, "output", accessors);
        if (const std::size_t input = gltf_index(sampler, "input", accessors); !input_seen[input]) {
            input_seen[input] = true;
            std::vector<double> times = read_key_times(*file, sampler);
            clip.duration = std::max(clip.duration, times.back());
            // glTF forbids keys before 0, but exporters write those of an action that starts there.
            clip.start = std::min(clip.start, times.front() < -step_margin ? times.front() : 0);
            if (times.size() > densest.size()) {
                densest = std::move(times);
            }
        }
        list_sampler(*by_number, channel.at("target"), sampler, rig->nodes.size());
    }
    clip.duration -= clip.start;
    clip.track = [file, rig, by_number, start = clip.start](int index) -> std::optional<Track> {
        const Node& node = rig->nodes[index];
        const auto found = by_number->find(node.number);
        if (found == by_number->end()) {
            return std::nullopt;
        }
        return reading_gltf([&] {
            const NodeSamplers& parts = found->second;
            return keyed_track(node.rest, read_channel(*file, parts[0], 3, start),
                               read_channel(*file, parts[1], 4, start),
                               read_channel(*file, parts[2], 3, start));
        });
    };
    return clip;
}

/// Adds the tracks of the rig's properties to the clip of an animation.
void add_property_tracks(Clip& clip, std::size_t animation, int nodes,
                         const std::shared_ptr<const GltfFile>& file,
                         const std::shared_ptr<const std::vector<GltfProperty>>& properties) {
    clip.track = [=, own = clip.track, start = clip.start](int index) -> std::optional<Track> {
        if (index < nodes) {
            return own(index);
        }
        const GltfProperty& property =
            std::ranges::upper_bound(*properties, index - nodes, {}, &GltfProperty::first)[-1];
        if (!property.samplers.contains(animation)) {
            return std::nullopt;
        }
        return reading_gltf([&] {
            const GltfJson* sampler = property.samplers.at(animation);
            const int lane = index - nodes - property.first;
            return keyed_track({}, read_channel(*file, sampler, property.count, start, lane), {},
                               {});
        });
    };
}

/// Whether keys lie on most of the frames. A few could fit a rate by chance.
bool shows_rate(const std::vector<double>& times) {
    constexpr double fewest_keys = 4;
    constexpr double most_frames_per_key = 1.5;
    const auto count = static_cast<double>(times.size());
    return count >= fewest_keys &&
           (times.back() - times.front()) * guess_frame_rate(times) < most_frames_per_key * count;
}

/// One clip for each animation, in order. Indices and key times are checked here, and key values
/// when a track is asked for. Gives the rig its properties.
std::vector<Clip> read_gltf_clips(const std::shared_ptr<const GltfFile>& file, Rig& rig) {
    const auto shared_rig = std::make_shared<const Rig>(rig);
    std::vector<Clip> clips;
    std::vector<std::vector<double>> densest;
    for (const GltfJson& animation : gltf_array(file->json, "animations")) {
        const auto index = static_cast<int>(clips.size());
        clips.push_back(within(fmt::format("animation {}", index), [&] {
            return read_gltf_clip(file, animation, shared_rig, densest.emplace_back());
        }));
        // A player would start that animation elsewhere than this clip starts.
        clips.back().animation = clips.back().start == 0 ? std::optional(index) : std::nullopt;
    }
    const auto most =
        std::ranges::max_element(densest, {}, [](const auto& times) { return times.size(); });
    const auto properties =
        std::make_shared<const std::vector<GltfProperty>>(find_gltf_properties(file->json));
    add_gltf_properties(rig, file->json, *properties);
    for (std::size_t index = 0; index < clips.size(); ++index) {
        add_property_tracks(clips[index], index, static_cast<int>(rig.nodes.size()), file,
                            properties);
        clips[index].frame_rate =
            guess_frame_rate(shows_rate(densest[index]) ? densest[index] : *most);
    }
    make_names_unique(clips);
    return clips;
}

/// Replaces `numbers` by a member of as many, if the node has it.
bool read_member(const GltfJson& node, const char* key, std::span<double> numbers) {
    const GltfJson& items = gltf_array(node, key);
    if (node.contains(key) && (items.size() != numbers.size() ||
                               !std::ranges::all_of(items, std::mem_fn(&GltfJson::is_number)))) {
        fail("'{}' is not {} numbers", key, numbers.size());
    }
    std::copy(items.begin(), items.end(), numbers.begin());
    return !items.empty();
}

Transform rest_transform(const GltfJson& node) {
    if (Eigen::Matrix4d matrix; read_member(node, "matrix", {matrix.data(), 16})) {
        return to_transform(Affine(matrix));
    }
    Transform rest;
    read_member(node, "translation", {rest.translation.data(), 3});
    read_member(node, "rotation", {rest.rotation.coeffs().data(), 4});
    read_member(node, "scale", {rest.scale.data(), 3});
    rest.rotation.normalize();
    return rest;
}

/// A bad index is an error only once the mesh is used.
std::string gltf_mesh_name(const GltfJson& json, const GltfJson& mesh) {
    const GltfJson::json_pointer name(
        fmt::format("/meshes/{}/name", mesh.is_number_unsigned() ? mesh.dump() : "-"));
    return json.contains(name) && json.at(name).is_string() ? json.at(name) : "";
}

Rig read_gltf_rig(const GltfJson& json) {
    const GltfJson& sources = gltf_array(json, "nodes");

    std::vector<Node> nodes(sources.size());
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        within(fmt::format("node {}", index), [&] {
            const GltfJson& source = sources[index];
            Node& node = nodes[index];
            node.name = source.value("name", "");
            node.rest = rest_transform(source);
            node.has_mesh = source.contains("mesh");
            node.mesh_name = node.has_mesh ? gltf_mesh_name(json, source.at("mesh")) : "";
            node.of_effect = source.contains("extras") && source.at("extras").contains("trailbake");
            for (const GltfJson& item : gltf_array(source, "children")) {
                Node& child = nodes[gltf_index({{"child", item}}, "child", nodes.size())];
                if (child.parent != no_node) {
                    fail("its child {} has another parent, or is in a cycle", item.dump());
                }
                child.parent = static_cast<int>(index);
            }
        });
    }
    return make_rig(std::move(nodes));
}

} // namespace

Scene read_gltf_scene(Bytes&& bytes, const Path& path) {
    Scene scene{path, "glTF 2.0"};
    scene.gltf = std::make_shared<const GltfFile>(read_gltf_file(bytes, path));
    reading_gltf([&] {
        scene.rig = read_gltf_rig(scene.gltf->json);
        scene.clips = read_gltf_clips(scene.gltf, scene.rig);
        add_gltf_events(scene);
    });
    return scene;
}

} // namespace trailbake
