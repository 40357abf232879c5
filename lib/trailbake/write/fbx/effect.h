#pragma once

#include "trailbake/import/fbx/transform.h"
#include "trailbake/write/fbx/builder.h"

namespace trailbake::fbx {

/// Where keys go: a layer of a take, and the tick at which the take starts.
struct Timeline {
    Id layer = 0;
    std::int64_t start = 0;
};

/// Seconds: each of the file's frames within `duration`, and its end.
std::vector<double> frame_times(const Builder& file, double duration);

/// A take from tick 0, with one layer.
Timeline add_take(Builder& file, const std::string& name, double duration,
                  std::vector<Element> properties = {});

/// For a take that has no layer yet.
Id add_layer(Builder& file, Id take);

/// The properties that are keyed.
constexpr std::array<Component, 3> keyed_components{translation, rotation, scaling};

/// For each of `keyed_components`, a value for each key.
using NodeKeys = std::array<std::vector<Vec3>, 3>;

/// The values that give `node` these local transforms, whatever its pivots, pre-rotation and order.
/// Each key's angles are those nearest to the key before.
NodeKeys to_node_keys(const NodeProperties& node, const std::vector<Transform>& poses);

using AxisSet = Eigen::Array<bool, 3, 1>;

/// The property of an object that curves move.
struct CurveTarget {
    Id object = 0;
    std::string_view property;
    std::string_view name; ///< Of the curve node.
    bool is_vector = true; ///< Otherwise it takes only X.
    bool steps = false;    ///< Whether each key holds until the next.
};

/// The one of `keyed_components` at this place.
CurveTarget part_of(Id model, std::size_t part);

/// Linear curves for X, Y and Z; an axis that is not `keyed` holds its first value. Keys within a
/// stretch that holds are left out.
void add_curves(Builder& file, const Timeline& timeline, const CurveTarget& target,
                const std::vector<double>& times, const std::vector<Vec3>& values,
                const AxisSet& keyed = AxisSet::Constant(true));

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
struct HidingJoint {
    Id model = 0;
    double scale = 0;
};

/// Adds the effect's nodes, mesh and skin. `timelines` has one for each of its animations, and gets
/// their keys. Returns nothing for a static effect, which has no joint to shrink.
std::optional<HidingJoint> add_effect(Builder& file, const EffectFile& effect, const Site& site,
                                      const std::vector<Timeline>& timelines);

std::string bind_pose_name(const std::string& effect);

} // namespace trailbake::fbx
