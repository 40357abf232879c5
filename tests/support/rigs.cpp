#include "support/rigs.h"

#include "support/test.h"
#include "trailbake/anim/motion.h"
#include "trailbake/anim/names.h"
#include "trailbake/core/text.h"
#include "trailbake/import/import.h"

#include <nlohmann/json.hpp>

namespace trailbake::test {

Json make_gltf(std::string_view nodes, const std::vector<TestClip>& clips) {
    Json document{{"asset", {{"version", "2.0"}}},
                  {"scene", 0},
                  {"scenes", {{{"nodes", {0}}}}},
                  {"nodes", Json::parse(nodes)}};
    Bytes buffer;
    const auto add = [&](const std::vector<double>& numbers, std::size_t width) {
        const std::size_t index = document["accessors"].size();
        const std::vector<float> floats(numbers.begin(), numbers.end());
        const std::size_t length = floats.size() * sizeof(float);
        document["bufferViews"].push_back(
            {{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", length}});
        buffer.append(reinterpret_cast<const char*>(floats.data()), length);
        Json accessor{{"bufferView", index},
                      {"componentType", 5126},
                      {"count", floats.size() / width},
                      {"type", width == 1 ? "SCALAR" : fmt::format("VEC{}", width)}};
        if (width == 1) {
            accessor["min"] = {floats.front()};
            accessor["max"] = {floats.back()};
        }
        document["accessors"].push_back(accessor);
        return index;
    };
    for (const TestClip& clip : clips) {
        Json animation{{"name", clip.name}};
        for (const TestChannel& channel : clip.channels) {
            animation["channels"].push_back(
                {{"sampler", animation["channels"].size()},
                 {"target", {{"node", channel.node}, {"path", channel.path}}}});
            animation["samplers"].push_back(
                {{"input", add(channel.times, 1)},
                 {"output", add(channel.values, channel.path == "rotation" ? 4 : 3)},
                 {"interpolation", channel.interpolation}});
        }
        document["animations"].push_back(animation);
    }
    if (!buffer.empty()) {
        document["buffers"] = {
            {{"byteLength", buffer.size()},
             {"uri", "data:application/octet-stream;base64," + to_base64(buffer)}}};
    }
    return document;
}

Scene read_gltf(const Json& document) {
    return read_gltf_scene(document.dump(), "test.gltf");
}

std::vector<double> turns(const Vec3& axis, const std::vector<double>& degrees) {
    std::vector<double> values;
    for (const double angle : degrees) {
        const Quat rotation(Eigen::AngleAxisd(angle * pi / 180, axis));
        values.insert(values.end(), {rotation.x(), rotation.y(), rotation.z(), rotation.w()});
    }
    return values;
}

Vec3 bone_point(const Scene& scene, const Clip& clip, std::string_view bone, double time,
                const Vec3& point) {
    return make_motion(scene.rig, clip, {find_node(scene.rig, bone)}).at(time).front() * point;
}

} // namespace trailbake::test
