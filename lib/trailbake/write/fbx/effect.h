#pragma once

#include "trailbake/write/fbx/keys.h"

namespace trailbake::fbx {

/// A node, and its world matrix in the file's units when a skin was bound.
struct BoundNode {
    Id model = 0;
    Affine matrix = Affine::Identity();
};

/// Where in a file an effect goes.
struct Site {
    Affine to_file = Affine::Identity(); ///< From metres with +Y up to the file's units and axes.
    /// The node that `Baked::parent` names, after its ancestors. Empty for the top of the scene.
    std::vector<BoundNode> parents;
    std::optional<double> hiding_scale; ///< When embedding.
};

/// The joint that takes without the effect must shrink, and to what.
struct Hider {
    Id model = 0;
    double scale = 0;
};

/// Adds the effect's nodes, mesh and skin. `timelines` has one for each of its animations, and gets
/// their keys. Returns nothing for a static effect, which has no joint to shrink.
std::optional<Hider> add_effect(Builder& file, const EffectFile& effect, const Site& site,
                                const std::vector<Timeline>& timelines);

std::string bind_pose_name(const std::string& effect);

} // namespace trailbake::fbx
