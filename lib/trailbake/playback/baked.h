#pragma once

#include "trailbake/anim/rig.h"
#include "trailbake/mesh/material.h"
#include "trailbake/mesh/mesh.h"
#include "trailbake/playback/options.h"

namespace trailbake {

/// A uniform scale of this leaves no pixel in any engine. 1e-3 leaves some, and 0 breaks Godot.
constexpr double hidden_scale = 1e-5;

/// Weights that are all whole multiples of one over this are stored in two bytes.
constexpr double weight_steps = 65535;

struct Joint {
    Affine bind = Affine::Identity(); ///< Where it stands in the mesh's own space.
    Transform rest;                   ///< Shown when no animation plays.
    int parent = no_node;             ///< An earlier joint, or else the root.
    std::string name = {};            ///< What it does. A file puts the effect's name before it.
};

/// In a file. A joint with no name has its number.
inline std::string joint_name(const std::string& effect, const Joint& joint, std::size_t index) {
    return effect + "_" +
           (!joint.name.empty() ? joint.name : (index < 10 ? "0" : "") + std::to_string(index));
}

/// LINEAR keys of one joint, which hold before the first and after the last: `times`, with as many
/// of its animation's keys from `first_key` on.
struct JointTrack {
    std::vector<double> times;
    std::size_t first_key = 0;
};

/// A whole pose of the mesh, as offsets from it.
struct MorphTarget {
    std::vector<Vec3> positions;
    std::vector<Vec3> normals; ///< Empty for an unlit mesh.
};

/// Every number is already rounded to a float, so decoding this is decoding the file.
struct Animation {
    std::string name;
    double duration = 0;

    std::vector<Transform> keys;
    std::vector<JointTrack> tracks; ///< One for each joint.

    /// Morph target `first_target + i` has all the weight at `frame_times[i]`.
    std::vector<double> frame_times;
    std::size_t first_target = 0;

    double rate = 0; ///< Hz, if all keys but one at `duration` lie on such frames. Otherwise 0.
};

/// An effect, ready to be written.
struct Baked {
    Playback playback = Playback::still;
    Mesh mesh;
    Material material;
    /// Parents first. A file adds one more, their root, which has no keys and carries `culling`.
    std::vector<Joint> joints;
    /// When embedding: a joint above all the others, which other clips shrink to hide the effect.
    /// Without one, they shrink each child of the root.
    std::optional<std::size_t> hiding_joint;
    std::vector<MorphTarget> targets;
    std::vector<Animation> animations;
    Box bounds; ///< Of every pose, in metres.
    /// The same in the space of the mesh. Writers keep engines from culling by less.
    Box culling;

    /// When embedding: the rig's node that the root joint or the morphed mesh hangs from, and in
    /// whose space they are keyed. Without one they are keyed in world space.
    int parent = no_node;
};

/// Whether this is one of the joints that other clips shrink to hide the effect.
inline bool hides_effect(const Baked& baked, std::size_t joint) {
    return baked.hiding_joint ? baked.hiding_joint == joint : baked.joints[joint].parent == no_node;
}

/// The worst distance found, in metres, and the time at which it is played.
struct Measured {
    double distance = 0;
    double time = 0;
};

inline void keep_worst(Measured& worst, double distance, double time) {
    if (distance > worst.distance) {
        worst = {distance, time};
    }
}

} // namespace trailbake
