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

/// root (node 0) above hand (node 1), in one clip called "a".
Json hand_rig(const std::vector<TestChannel>& channels);

/// The hand moves along X at this speed for a second.
Json sliding_rig(double speed);

/// The hand turns about Z at a constant rate, with a key every 90 degrees or less.
Json turning_rig(double degrees, double seconds);

/// One node, "hand", which slides 1 m along X in a clip of each of these names.
Json rig_with_clips(const std::vector<std::string>& names);

/// root (node 0) above arm (node 1) above hand (node 2), which rests at x = 1.
Scene arm_scene(const std::vector<TestClip>& clips);

/// Rotation keys that turn about `axis` by each of `degrees`.
std::vector<double> turns(const Vec3& axis, const std::vector<double>& degrees);

/// Where a bone's point is in a clip, through the importer and Motion alone.
Vec3 bone_point(const Scene& scene, const Clip& clip, std::string_view bone, double time,
                const Vec3& point = Vec3::Zero());

/// The world matrix of a node in a scene's last clip.
Affine world_at(const Scene& scene, std::string_view node, double time);

Affine turned(double degrees, const Vec3& axis);

bool near(const Affine& found, const Affine& expected, double tolerance = 1e-6);

} // namespace trailbake::test
