#include "trailbake/skin/keying.h"

#include <set>

namespace trailbake {
namespace {

/// At most `count` of the nodes from below `top` down to `bone`, and then the bone.
Limb limb_below(StripSet set, int top, int bone, std::size_t count) {
    if (bone == no_node || bone == top) {
        return {};
    }
    set.bone = bone;
    set.space = top;
    set.embedded = true;
    Limb limb = choose_limb(set, count);
    limb.nodes.erase(std::unique(limb.nodes.begin(), limb.nodes.end()), limb.nodes.end());
    return limb;
}

/// Where the ways to the two ends part.
int fork_of(const StripSet& set, int tail) {
    int fork = tail == no_node ? no_node : set.bone;
    while (fork != no_node && !is_within(set.rig, tail, fork)) {
        fork = set.rig.nodes[fork].parent;
    }
    return fork == no_node ? set.space : fork;
}

bool leads_to_tip(const Helper& helper) {
    return helper.name.starts_with("back") || helper.name.starts_with("reach");
}

int parent_of(const Skin& skin, std::size_t deformer) {
    const Rod& rod = *skin.set.rod;
    const auto helpers = static_cast<int>(skin.helpers.size());
    const auto of_body =
        static_cast<int>(std::ranges::find_if(skin.helpers, leads_to_tip) - skin.helpers.begin());
    if (rod.tail_bone && deformer + 1 == skin.deformers) {
        const auto grip = std::ranges::find(skin.helpers, "grip", &Helper::name);
        return of_body < helpers ? helpers - 1 : static_cast<int>(grip - skin.helpers.begin());
    }
    return rod.is_chained && deformer >= first_chained ? helpers + static_cast<int>(deformer) - 1
                                                       : of_body - 1;
}

/// The nodes that helpers follow, sorted.
std::vector<int> followed_nodes(const Skin& skin) {
    std::set<int> nodes;
    for (const Helper& helper : skin.helpers) {
        nodes.insert({helper.axes, helper.origin.value_or(no_node)});
    }
    nodes.erase(no_node);
    return {nodes.begin(), nodes.end()};
}

/// `nodes` are those of the keying's limb, and `root` is the matrix of the skin's root.
Chain helper_keys(const Keying& keying, std::span<const int> nodes, const Affine& root,
                  double time) {
    const Strip& strip = keying.clip.strips.front();
    const Vec3 head = strip.head_at(time).origin;
    const RodState state = strip.state(time);
    const std::vector<Affine> pose = keying.limb.at(time);
    const auto matrix_of = [&](int node) {
        return node == no_node ? Affine::Identity()
                               : pose[std::ranges::lower_bound(nodes, node) - nodes.begin()];
    };
    Chain keys;
    std::vector<Affine> matrices;
    for (const Helper& helper : keying.skin.helpers) {
        const Affine above = helper.parent != no_node ? matrices[helper.parent] : root;
        Affine wanted = without_size(matrix_of(helper.axes));
        if (helper.name == "grip") { // All below it is in true metres.
            wanted = to_matrix({.rotation = to_transform(wanted).rotation});
        }
        wanted.translation() = helper.origin ? matrix_of(*helper.origin) * helper.point : head;
        Transform& key = keys.emplace_back(to_transform(above.inverse() * wanted));
        matrices.push_back(above * to_matrix(key));
        // A tip that is wound in then moves with the hand between frames, and one that has landed
        // with its bone.
        key.translation *= leads_to_tip(helper) ? state.flight : 1;
        key.scale *= helper.name == "grip" ? state.size : 1;
    }
    return keys;
}

} // namespace

std::vector<Helper> choose_helpers(const StripSet& set, std::optional<int> joints) {
    const Rod& rod = *set.rod;
    // Seven links hold a human arm to a millimetre. A small skin gives them a share of its joints.
    constexpr int most_links = 7;
    constexpr int smallest = 2 + fewest_deformers;
    const auto links = static_cast<std::size_t>(
        joints ? std::min((*joints - smallest) * 2 / (rod.tail_bone ? 10 : 5), most_links)
               : most_links);
    std::vector<Helper> helpers;
    const auto add = [&](const std::string& name, std::size_t number, int axes,
                         std::optional<int> origin) {
        helpers.push_back({number > 0 ? fmt::format("{}_{}", name, number) : name,
                           static_cast<int>(helpers.size()) - 1, axes, origin});
    };
    if (!set.embedded && set.bone != no_node) {
        const Limb arm = choose_limb(set, links);
        for (std::size_t link = 1; link < arm.nodes.size(); ++link) {
            add("arm", link, arm.nodes[link - 1], arm.nodes[link - 1]);
        }
    }
    const auto grip = static_cast<int>(helpers.size());
    add("grip", 0, set.bone, {});
    // Each takes the axes of the node above, and the last those of `top`.
    const auto climb = [&](const char* name, int top, std::size_t count, bool moves) {
        const Limb limb = count > 0 ? limb_below(set, top, set.bone, count - 1) : Limb();
        const int top_axes = top == set.space ? no_node : top;
        for (std::size_t link = limb.nodes.size(); link-- > 0;) {
            const int above = link > 0 ? limb.nodes[link - 1] : top_axes;
            add(name, limb.nodes.size() - link, above,
                moves ? std::optional(limb.nodes[link]) : std::nullopt);
            helpers.back().point = link + 1 == limb.nodes.size() ? limb.wrist : Vec3::Zero();
        }
    };
    climb("undo", set.space, rod.turns_with_bone ? 0 : (links + (set.embedded ? 1 : 0)) / 2, false);
    if (const std::size_t first = helpers.size(); rod.tail_bone && links > 0) {
        const int fork = fork_of(set, *rod.tail_bone);
        climb("back", fork, links + 1, true);
        const Limb reach = limb_below(set, fork, *rod.tail_bone, links - 1);
        for (std::size_t link = 0; link < reach.nodes.size(); ++link) {
            add("reach", link + 1, reach.nodes[link], reach.nodes[link]);
        }
        if (first < helpers.size()) {
            helpers[first].parent = grip;
        }
    }
    return helpers;
}

Animation fit_rod(const Skin& skin, const StripClip& clip, bool is_thorough) {
    const StripSet& set = skin.set;
    const Strip& strip = clip.strips.front();
    const std::vector<int> nodes = followed_nodes(skin);
    const std::size_t helpers = skin.helpers.size();
    const std::size_t count = skin.deformers;
    Keying keying{skin, clip, make_motion(set.rig, *clip.clip, nodes, set.space),
                  std::vector<JointKeys>(helpers + count)};
    const Motion root = parent_motion(set, clip);
    key_chain(keying, 0, 0, clip.keys.size() - 1,
              [&](double time) { return helper_keys(keying, nodes, root.at(time).front(), time); });
    const auto parents = [&](double time) {
        const Affine top = root.at(time).front();
        std::vector<Affine> played(helpers);
        for (std::size_t joint = 0; joint < helpers; ++joint) {
            const int parent = skin.helpers[joint].parent;
            played[joint] = (parent == no_node ? top : played[parent]) *
                            to_matrix(value_at(keying.tracks[joint], time));
            if (skin.helpers[joint].name == "grip") {
                played[joint].scale(1 / strip.state(time).size);
            }
        }
        const Affine& body = played[parent_of(skin, 0)];
        return Parents{body, body,
                       set.rod->tail_bone ? std::optional(played[parent_of(skin, count - 1)])
                                          : std::nullopt};
    };
    // It is fitted as if it never hid, or a grip that is a hair off would seem metres off.
    Strip whole = strip;
    whole.frames = [&strip](double time, std::span<const double> places) {
        std::vector<Frame> frames = strip.frames(time, places);
        scale_about_head(frames, 1 / strip.state(time).size);
        return frames;
    };
    const double goal = std::max(skin.tolerance, set.rod->slack * clip.size);
    auto fitted = fit_deformers({skin, whole, clip.keys, parents, clip.size, goal, is_thorough});
    for (std::size_t deformer = 0; deformer < count; ++deformer) {
        std::vector<Transform>& keys = fitted[deformer];
        if (clip.rate > 0 && deformer > 0 && (deformer + 1 < count || strip.tail_tied_until < 0)) {
            make_steps_uneven(keys);
        }
        for (std::size_t key = 0; key < keys.size(); ++key) {
            keying.tracks[helpers + deformer].push_back({clip.keys[key], keys[key]});
        }
    }
    Animation animation{.name = clip.clip->name, .duration = clip.keys.back(), .rate = clip.rate};
    for (std::size_t joint = 0; joint < keying.tracks.size(); ++joint) {
        // The errors of the helpers add up, and move the whole rod.
        const double reach = joint < helpers ? (clip.size + 1) * static_cast<double>(helpers)
                                             : std::max(set.rod->tip_reach, clip.size / 10);
        const std::array<Vec3, 3> points{Vec3::UnitX() * reach, Vec3::UnitY() * reach,
                                         Vec3::Zero()};
        const double allowed = skin.tolerance / (joint < helpers ? 10 : 2);
        const JointKeys& keys = keying.tracks[joint];
        add_track(animation,
                  without_holds(set.thins_keys ? thin_joint(keys, points, allowed) : keys));
    }
    return animation;
}

Baked bind_rod(const Skin& skin) {
    Baked baked{Playback::skinned, skin.mesh.mesh};
    if (skin.set.embedded) {
        baked.hiding_joint = 0;
    }
    for (const Helper& helper : skin.helpers) {
        baked.joints.push_back({.parent = helper.parent, .name = helper.name});
    }
    const std::span<Joint> deformers = add_deformers(baked, skin);
    for (std::size_t deformer = 0; deformer < deformers.size(); ++deformer) {
        deformers[deformer].parent = parent_of(skin, deformer);
    }
    deformers.back().name = "tip";
    return baked;
}

// Godot makes its levels of detail from the rest pose, so there a rod is whole: one that is wound
// in or hidden would lose its bends. On a character, such a rod is then shrunk from sight.
void set_rod_rest_pose(Baked& baked, const Skin& skin) {
    const double time = skin.set.rod->rest_time;
    for (std::size_t joint = 0; joint < baked.joints.size(); ++joint) {
        baked.joints[joint].rest = decode_joint(baked.animations.front(), joint, time);
    }
    // Importers drop a key that equals the rest pose, so the grip rests only near its keys.
    constexpr double nearly_shown = 0.999;
    constexpr double nearly_hidden = 10 * hidden_scale;
    if (baked.hiding_joint) {
        baked.joints[*baked.hiding_joint].rest.scale *= time > 0 ? nearly_hidden : nearly_shown;
    }
}

} // namespace trailbake
