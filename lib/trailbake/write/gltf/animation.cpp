#include "trailbake/write/gltf/effect.h"

namespace trailbake {

namespace {

/// Translation, rotation or scale, by its place in that order.
Vec4 part_of(const Transform& key, std::size_t part) {
    return part == 1 ? key.rotation.coeffs()
                     : (part == 0 ? key.translation : key.scale).homogeneous().eval();
}

/// Whether a part of each of the track's keys is that of `pose`.
bool holds_part(const Animation& animation, const JointTrack& track, std::size_t part,
                const Transform& pose) {
    constexpr double noise = 1e-6;
    const Vec4 held = part_of(pose, part);
    return std::ranges::all_of(
        std::span(animation.keys).subspan(track.first_key, track.times.size()),
        [&](const Transform& key) {
            return (part_of(key, part) - held).cwiseAbs().maxCoeff() <= noise;
        });
}

} // namespace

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

std::vector<KeyedParts> keyed_parts(const Baked& baked) {
    std::vector<KeyedParts> keyed(baked.joints.size());
    for (const Animation& animation : baked.animations) {
        for (std::size_t joint = 0; joint < keyed.size(); ++joint) {
            const JointTrack& track = animation.tracks[joint];
            for (std::size_t part = 0; part < 3; ++part) {
                keyed[joint][part] = keyed[joint][part] ||
                                     !holds_part(animation, track, part, baked.joints[joint].rest);
            }
        }
    }
    return keyed;
}

void add_joint_channels(GltfDocument& document, GltfJson& target, const Animation& animation,
                        std::span<const std::size_t> nodes, std::span<const KeyedParts> keyed) {
    // All the numbers lie in one view, and channels with the same numbers share an accessor.
    const std::size_t view = gltf_array(document.json, "bufferViews").size();
    Floats data;
    std::map<std::pair<std::size_t, Floats>, std::size_t> accessors;
    const auto accessor_of = [&](Floats numbers, std::size_t width) {
        const auto [entry, is_new] = accessors.try_emplace({width, std::move(numbers)});
        if (const Floats& added = entry->first.second; is_new) {
            GltfJson accessor = float_accessor(view, data.size(), added.size() / width, width);
            if (width == 1) {
                accessor["min"].push_back(added.front());
                accessor["max"].push_back(added.back());
            }
            entry->second = add_object(document, "accessors", std::move(accessor));
            append(data, added);
        }
        return entry->second;
    };
    bool reaches_end = false;
    for (std::size_t joint = 0; joint < animation.tracks.size(); ++joint) {
        const JointTrack& track = animation.tracks[joint];
        for (std::size_t part = 0; part < channel_paths.size(); ++part) {
            if (!keyed.empty() && !keyed[joint][part]) {
                continue;
            }
            // A part that holds needs one key.
            const bool holds = holds_part(animation, track, part, animation.keys[track.first_key]);
            const std::size_t width = part == 1 ? 4 : 3;
            Floats times;
            Floats values;
            const auto add_key = [&](double time, std::size_t key) {
                times.push_back(narrow(time));
                append_floats(values,
                              part_of(animation.keys[track.first_key + key], part).head(width));
            };
            for (std::size_t key = 0; key < (holds ? 1 : track.times.size()); ++key) {
                add_key(holds ? 0 : track.times[key], key);
            }
            // glTF has no duration but its last key's time.
            if (!std::exchange(reaches_end, true) && times.back() < narrow(animation.duration)) {
                add_key(animation.duration, track.times.size() - 1);
            }
            const std::size_t input = accessor_of(std::move(times), 1);
            add_channels(target, input, accessor_of(std::move(values), width),
                         nodes.subspan(joint, 1), channel_paths[part]);
        }
    }
    if (!data.empty()) {
        add_view(document, bytes_of(data));
    }
}

std::array<std::size_t, 2> add_scale_key(GltfDocument& document, double scale) {
    return {add_floats(document, {0}, 1), add_floats(document, Floats(3, narrow(scale)), 3)};
}

void set_transform(GltfJson& node, const Transform& transform) {
    node.erase("matrix");
    node["translation"] = to_gltf_json(to_json(transform.translation));
    node["rotation"] = to_gltf_json(to_json(Vec4(transform.rotation.coeffs())));
    node["scale"] = to_gltf_json(to_json(transform.scale));
}

} // namespace trailbake
