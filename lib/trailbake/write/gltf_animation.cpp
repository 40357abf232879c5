#include "trailbake/write/gltf_animation.h"

namespace trailbake {

void add_channels(GltfJson& target, std::size_t input, std::size_t output,
                  std::span<const std::size_t> nodes, const char* path) {
    GltfJson& samplers = target["samplers"];
    for (const std::size_t node : nodes) {
        GltfJson& channel = target["channels"].emplace_back();
        channel["sampler"] = samplers.size();
        channel["target"]["node"] = node;
        channel["target"]["path"] = path;
    }
    GltfJson& sampler = samplers.emplace_back();
    sampler["input"] = input;
    sampler["output"] = output;
}

void add_joint_channels(GltfDocument& document, GltfJson& target, const Animation& animation,
                        std::span<const std::size_t> nodes) {
    constexpr std::array paths{"translation", "rotation", "scale"};
    constexpr std::array<std::size_t, 3> widths{3, 4, 3};
    std::array<Floats, 3> values;
    for (const Transform& key : animation.keys) {
        append_floats(values[0], key.translation);
        append_floats(values[1], key.rotation.coeffs());
        append_floats(values[2], key.scale);
    }
    Floats times;
    for (const JointTrack& track : animation.tracks) {
        for (const double time : track.times) {
            times.push_back(narrow(time));
        }
    }
    // Four views in all: each accessor is a window into one, and windows may overlap.
    const std::size_t time_view = add_view(document, bytes_of(times));
    std::array<std::size_t, 3> views{};
    for (std::size_t part = 0; part < paths.size(); ++part) {
        views[part] = add_view(document, bytes_of(values[part]));
    }

    std::size_t first_time = 0;
    for (std::size_t joint = 0; joint < animation.tracks.size(); ++joint) {
        const JointTrack& track = animation.tracks[joint];
        const std::size_t count = track.times.size();
        GltfJson accessor = float_accessor(time_view, first_time, count, 1);
        accessor["min"].push_back(times[first_time]);
        accessor["max"].push_back(times[first_time + count - 1]);
        first_time += count;
        const std::size_t input = add_object(document, "accessors", std::move(accessor));
        for (std::size_t part = 0; part < paths.size(); ++part) {
            const std::size_t output =
                add_object(document, "accessors",
                           float_accessor(views[part], track.first_key, count, widths[part]));
            add_channels(target, input, output, nodes.subspan(joint, 1), paths[part]);
        }
    }
}

void add_morph_channel(GltfDocument& document, GltfJson& target, const Animation& animation,
                       std::size_t targets, std::size_t node) {
    Floats times;
    Floats weights(animation.frame_times.size() * targets);
    for (const double time : animation.frame_times) {
        weights[times.size() * (targets + 1) + animation.first_target] = 1;
        times.push_back(narrow(time));
    }
    const std::size_t input = add_floats(document, times, 1);
    add_channels(target, input, add_floats(document, weights, 1), {&node, 1}, "weights");
}

std::array<std::size_t, 2> add_scale_key(GltfDocument& document, double scale) {
    return {add_floats(document, {0}, 1), add_floats(document, Floats(3, narrow(scale)), 3)};
}

void set_transform(GltfJson& node, const Transform& transform) {
    node.erase("matrix");
    node["translation"] = to_floats(std::vector{transform.translation});
    node["rotation"] = to_floats(std::vector{Vec4(transform.rotation.coeffs())});
    node["scale"] = to_floats(std::vector{transform.scale});
}

} // namespace trailbake
