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

Json hand_rig(const std::vector<TestChannel>& channels) {
    return make_gltf(R"([{"name": "root", "children": [1]}, {"name": "hand"}])", {{"a", channels}});
}

Json sliding_rig(double speed) {
    return hand_rig({{1, "translation", {0, 1}, {0, 0, 0, speed, 0, 0}}});
}

Json turning_rig(double degrees, double seconds) {
    const int intervals = static_cast<int>(std::ceil(degrees / 90));
    std::vector<double> times;
    std::vector<double> angles;
    for (int key = 0; key <= intervals; ++key) {
        times.push_back(seconds * key / intervals);
        angles.push_back(degrees * key / intervals);
    }
    return hand_rig({{1, "rotation", times, turns({0, 0, 1}, angles)}});
}

Json rig_with_clips(const std::vector<std::string>& names) {
    return make_gltf(R"([{"name": "hand"}])", mapped(names, [](const std::string& name) {
                         return TestClip{name, {{0, "translation", {0, 1}, {0, 0, 0, 1, 0, 0}}}};
                     }));
}

Scene arm_scene(const std::vector<TestClip>& clips) {
    return read_gltf(make_gltf(R"([{"name": "root", "children": [1]},
        {"name": "arm", "children": [2]}, {"name": "hand", "translation": [1, 0, 0]}])",
                               clips));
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

Affine world_at(const Scene& scene, std::string_view node, double time) {
    return make_motion(scene.rig, scene.clips.back(), {find_node(scene.rig, node)})
        .at(time)
        .front();
}

Affine turned(double degrees, const Vec3& axis) {
    return Affine(Eigen::AngleAxisd(degrees * pi / 180, axis));
}

bool near(const Affine& found, const Affine& expected, double tolerance) {
    return (found.matrix() - expected.matrix()).norm() < tolerance;
}

} // namespace trailbake::test
