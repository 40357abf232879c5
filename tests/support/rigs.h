#pragma once

#include "trailbake/core/json.h"
#include "trailbake/import/scene.h"

namespace trailbake::test {

/// Keys of one part of one node. `values` holds 3 numbers a value, or 4 for a rotation.
struct TestChannel {
    int node = 0;
    std::string path;
    std::vector<double> times;
    std::vector<double> values;
    std::string interpolation = "LINEAR";
};

struct TestClip {
    std::string name;
    std::vector<TestChannel> channels;
};

/// A whole glTF document. `nodes` is the JSON text of its node array; node 0 is the scene's root.
Json make_gltf(std::string_view nodes, const std::vector<TestClip>& clips);

Scene read_gltf(const Json& document);

/// Rotation keys that turn about `axis` by each of `degrees`.
std::vector<double> turns(const Vec3& axis, const std::vector<double>& degrees);

/// Where a bone's point is in a clip, through the importer and Motion alone.
Vec3 bone_point(const Scene& scene, const Clip& clip, std::string_view bone, double time,
                const Vec3& point = Vec3::Zero());

} // namespace trailbake::test
