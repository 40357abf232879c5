#include "trailbake/rope/mounts.h"

#include <map>

namespace trailbake::rope {
namespace {

using Keys = std::vector<Transform>;

/// Keys that differ by less than this differ only as floats.
constexpr double key_noise = 1e-6;

/// A place on the way through the rig: the last joint made, and the transform from there, which has
/// no joint yet. Within a clip that transform neither turns nor grows, so it can be folded into the
/// keys of the next joint and still play exactly.
struct Mount {
    int joint = no_node;
    Keys pending;
};

struct Builder {
    const Rig& rig;
    int origin = no_node;
    std::map<int, Keys> locals;
    std::vector<bool> starts_clip; ///< For each key.
    std::vector<double> flights;   ///< The strand's, for each key.
    std::map<int, Mount> reached;
    Mounts mounts;
};

/// The nodes' transforms in their parents, as glTF would have them. False if one has no size.
bool sample_locals(Builder& builder, const std::vector<int>& nodes,
                   std::span<const KeyedClip> clips) {
    const Skeleton skeleton = make_skeleton(builder.rig, nodes);
    for (const KeyedClip& keyed : clips) {
        const Motion motion = make_motion(builder.rig, *keyed.clip, skeleton.nodes);
        for (const double time : keyed.times) {
            builder.starts_clip.push_back(time == 0);
            builder.flights.push_back(keyed.strand->flight ? keyed.strand->flight(time) : 1);
            const std::vector<Affine> world = motion.at(time);
            for (std::size_t slot = 0; slot < world.size(); ++slot) {
                const int parent = skeleton.parents[slot];
                const Affine local =
                    parent == no_node ? world[slot] : world[parent].inverse() * world[slot];
                if (axis_lengths(local).minCoeff() < key_noise) {
                    return false;
                }
                builder.locals[skeleton.nodes[slot]].push_back(to_transform(local));
            }
        }
    }
    return true;
}

bool turns_or_grows(const Builder& builder, const Keys& keys) {
    for (std::size_t key = 0, first = 0; key < keys.size(); ++key) {
        first = builder.starts_clip[key] ? key : first;
        const Quat& held = keys[first].rotation;
        if ((on_side_of(held, keys[key].rotation).coeffs() - held.coeffs()).norm() > key_noise ||
            !keys[key].scale.isApprox(keys[first].scale, 10 * key_noise)) {
            return true;
        }
    }
    return false;
}

void add_mount_joint(Builder& builder, Mount& mount) {
    builder.mounts.parents.push_back(mount.joint);
    builder.mounts.keys.push_back(mount.pending);
    mount = {static_cast<int>(builder.mounts.keys.size()) - 1, Keys(mount.pending.size())};
}

/// Moves the mount on by what `pick` takes from each of the keys.
template <class Pick>
void step_by(Builder& builder, Mount& mount, Keys keys, const Pick& pick) {
    std::ranges::transform(keys, keys.begin(), pick);
    const auto is_even = [](const Transform& key) {
        return key.scale.isApprox(Vec3::Constant(key.scale.x()), 10 * key_noise);
    };
    if (!std::ranges::all_of(mount.pending, is_even)) {
        add_mount_joint(builder, mount); // A turn below it would be a shear, which no key holds.
    }
    for (std::size_t key = 0; key < keys.size(); ++key) {
        Transform& so_far = mount.pending[key];
        so_far = {to_matrix(so_far) * keys[key].translation, so_far.rotation * keys[key].rotation,
                  so_far.scale.cwiseProduct(keys[key].scale)};
    }
    if (turns_or_grows(builder, keys)) {
        add_mount_joint(builder, mount);
    }
}

/// The inverse of a slerp is the slerp of the inverses, so this is exact between keys too.
void undo_turn(Builder& builder, Mount& mount, int node) {
    const Keys& keys = builder.locals.at(node);
    step_by(builder, mount, keys,
            [](const Transform& key) { return Transform{.scale = key.scale.cwiseInverse()}; });
    step_by(builder, mount, keys,
            [](const Transform& key) { return Transform{.rotation = key.rotation.conjugate()}; });
}

/// Goes up from the origin as far as it must, and then down to `node`. Ways share their joints.
Mount reach_node(Builder& builder, int node) {
    const Rig& rig = builder.rig;
    int top = builder.origin;
    while (top != no_node && (node == no_node || !is_within(rig, node, top))) {
        const int parent = rig.nodes[top].parent;
        if (!builder.reached.contains(parent)) {
            Mount mount = builder.reached.at(top);
            undo_turn(builder, mount, top);
            step_by(builder, mount, builder.locals.at(top),
                    [](const Transform& key) { return Transform{-key.translation}; });
            builder.reached[parent] = std::move(mount);
        }
        top = parent;
    }
    std::vector<int> way;
    for (int next = node; !builder.reached.contains(next); next = rig.nodes[next].parent) {
        way.push_back(next);
    }
    std::ranges::reverse(way);
    for (const int next : way) {
        Mount mount = builder.reached.at(rig.nodes[next].parent);
        step_by(builder, mount, builder.locals.at(next), std::identity());
        builder.reached[next] = std::move(mount);
    }
    return builder.reached.at(node);
}

/// For a far end that flies to its tie: the way there from the rope's start, with each step cut to
/// the share that it has flown. Between frames it then moves with the hand while it is wound in,
/// and with its tie once it has landed.
int flying_joint(Builder& builder, const Ties& ties) {
    Mount start = reach_node(builder, *ties.start);
    Keys offsets(builder.flights.size());
    Builder way = builder;
    for (std::size_t key = 0; key < offsets.size(); ++key) {
        offsets[key].translation = ties.start_point * (1 - way.flights[key]);
        for (auto& local : way.locals) {
            local.second[key].translation *= way.flights[key];
        }
    }
    step_by(way, start, offsets, std::identity());
    way.origin = *ties.start;
    way.reached = {{way.origin, start}};
    const int joint = reach_node(way, *ties.end).joint;
    builder.mounts = way.mounts;
    return joint;
}

/// A joint at the rope's start that does not turn with the hand: it keeps the simulation's axes.
int upright_joint(Builder& builder, const Ties& ties) {
    Mount mount = reach_node(builder, *ties.start);
    step_by(builder, mount, Keys(mount.pending.size(), {ties.start_point}), std::identity());
    for (int node = *ties.start; node != no_node && node != ties.still;
         node = builder.rig.nodes[node].parent) {
        undo_turn(builder, mount, node);
    }
    return mount.joint;
}

} // namespace

Mounts make_mounts(const Rig& rig, const CentreLines& lines, std::span<const KeyedClip> clips,
                   std::size_t most) {
    const Ties& ties = lines.ties;
    std::vector<int> nodes = ties.span_nodes;
    nodes.insert(nodes.end(),
                 {ties.origin, ties.start.value_or(no_node), ties.end.value_or(no_node)});
    Builder builder{rig, ties.origin};
    if (!ties.start || !sample_locals(builder, nodes, clips)) {
        return {};
    }
    builder.reached[ties.origin] = {no_node,
                                    Keys(builder.starts_clip.size(), {.scale = ties.origin_scale})};
    Mounts& mounts = builder.mounts;
    mounts.start = reach_node(builder, *ties.start).joint;
    if (ties.end) {
        const bool flies = std::ranges::min(builder.flights) < 1;
        mounts.end = flies ? flying_joint(builder, ties) : reach_node(builder, *ties.end).joint;
    }
    for (const int node : ties.span_nodes) {
        mounts.spans.push_back(reach_node(builder, node).joint);
    }
    Mounts plain = mounts.keys.size() <= most ? mounts : Mounts();
    if (ties.span_nodes.empty()) {
        mounts.start = upright_joint(builder, ties);
    }
    return mounts.keys.size() <= most ? mounts : plain;
}

} // namespace trailbake::rope
