#include "trailbake/skin/keying.h"

namespace trailbake {
namespace {

/// Of a deformer. Lanes that wait are stretched between two parents, so they must be thinner than
/// what hides in a point.
constexpr double closed_scale = hidden_scale / 20;

/// Godot makes levels of detail from the rest pose, and cuts holes where only some vertices meet.
/// At this scale those of each row are one float, which leaves it nothing to join.
constexpr double resting_scale = 1e-10;

/// The bone's space in metres.
Affine in_metres(const Limb& limb, const Affine& bone) {
    return Affine(bone).scale(limb.unit);
}

/// From the world down toward the bone: a joint for each node but the last. `pose` has the world
/// matrices of the limb's nodes, and the chain is in metres.
Chain copy_limb(std::span<const Affine> pose) {
    Chain chain;
    Affine above = Affine::Identity();
    for (const Affine& node : pose.first(pose.size() - 1)) {
        above = above *
                to_matrix(chain.emplace_back(to_transform(above.inverse() * without_size(node))));
    }
    return chain;
}

/// From the bone up: a joint for each node. The last has the world's axes and moves straight.
/// Each joint stands on one node with the axes of the node before it. It then holds that node's
/// turn and the next one's move, both reversed, and each is as linear in time as it was.
Chain undo_limb(const Limb& limb, std::span<const Affine> pose) {
    Chain chain;
    Affine above = in_metres(limb, pose.back());
    for (std::size_t node = pose.size(); node-- > 0;) {
        Affine wanted = node > 0 ? without_size(pose[node - 1]) : Affine::Identity();
        wanted.translation() =
            chain.empty() ? pose[node] * limb.wrist : Vec3(pose[node].translation());
        above = above * to_matrix(chain.emplace_back(to_transform(above.inverse() * wanted)));
    }
    return chain;
}

/// Keys the joint that hides the effect, and the undoing chain, wherever any lane shows.
void key_shared_joints(Keying& keying) {
    const StripClip& clip = keying.clip;
    const Limb& limb = keying.skin.limb;
    std::vector<Span> runs;
    for (const Strip& strip : clip.strips) {
        runs.push_back({static_cast<double>(clip.key_at(strip.shown.from)),
                        static_cast<double>(clip.key_at(strip.shown.to) + 1)});
    }
    JointKeys& hide = keying.tracks[0];
    const auto key_scale = [&](std::size_t key, double scale) {
        if (key < clip.keys.size() && (hide.empty() || hide.back().time < clip.keys[key])) {
            hide.push_back({clip.keys[key], {.scale = limb.unit * scale}, Mark::required});
        }
    };
    for (const Span& run : merge_spans(std::move(runs))) {
        const auto first = static_cast<std::size_t>(run.from);
        const auto last = static_cast<std::size_t>(run.to) - 1;
        if (first > 0) {
            key_scale(first - 1, hidden_scale);
        }
        key_scale(first, 1);
        key_scale(last, 1);
        key_scale(last + 1, hidden_scale);
        if (keying.skin.links > 0) {
            key_chain(keying, 1, first, last,
                      [&](double time) { return undo_limb(limb, keying.limb.at(time)); });
        }
    }
}

/// One joint's matrix at `time`, in the space of the root.
Affine played_matrix(const Baked& baked, const Animation& animation, int joint, double time) {
    Affine matrix = Affine::Identity();
    for (; joint != no_node; joint = baked.joints[joint].parent) {
        matrix = to_matrix(decode_joint(animation, joint, time)) * matrix;
    }
    return matrix;
}

Affine played_chain(const Keying& keying, Affine above, std::size_t first, std::size_t count,
                    double time) {
    for (const JointKeys& track : std::span(keying.tracks).subspan(first, count)) {
        above = above * to_matrix(value_at(track, time));
    }
    return above;
}

/// The key at a scale too small to see, about the first rail.
Transform closed(const Skin& skin, std::size_t deformer, Transform key) {
    const double rail = skin.mesh.rail_offset(0, 0).y();
    key.translation +=
        key.rotation * (Vec3::UnitY() * rail - pivot_of(skin.set, deformer)) * key.scale.y();
    key.scale.setConstant(closed_scale);
    return key;
}

void key_strip(Keying& keying, const Strip& strip, bool is_thorough) {
    const Skin& skin = keying.skin;
    const StripSet& set = skin.set;
    const StripClip& clip = keying.clip;
    const std::size_t first = clip.key_at(strip.shown.from);
    const std::size_t last = clip.key_at(strip.shown.to);
    const std::size_t helper = skin.first_in(strip.lane);
    const std::size_t head = skin.head_of(strip.lane);
    if (head > helper) {
        key_chain(keying, helper, first, last, [&](double time) {
            const std::vector<Affine> held = keying.limb.at(std::min(time, strip.tied_until));
            if (!set.embedded) {
                return copy_limb(held);
            }
            // The grip stands on the wrist, and keeps the axes that the bone had as it let go.
            const Limb& limb = skin.limb;
            const Affine bone = in_metres(limb, keying.limb.at(time).back());
            Transform grip = to_transform(bone.inverse() * in_metres(limb, held.back()));
            grip.translation = limb.wrist.cwiseQuotient(limb.unit);
            return Chain{grip};
        });
    }
    const auto parents = [&](double time) {
        if (!set.embedded) {
            return Parents{played_chain(keying, Affine::Identity(), helper, head - helper, time)};
        }
        const Affine bone = in_metres(skin.limb, keying.limb.at(time).back());
        return Parents{played_chain(keying, bone, helper, head - helper, time),
                       played_chain(keying, bone, 1, skin.links, time)};
    };
    const std::span times = std::span(clip.keys).subspan(first, last + 1 - first);
    constexpr double tolerances = 9;
    auto fitted = fit_deformers(
        {skin, strip, times, parents, clip.size, tolerances * skin.tolerance, is_thorough});
    // The fit would use a little width to bring a rail nearer, even where nothing may show.
    const bool closes =
        strip.frames(times.back(), std::array{0.5})[0].up.norm() < hidden_scale * clip.size;
    for (std::size_t deformer = 0; deformer < fitted.size(); ++deformer) {
        std::vector<Transform>& keys = fitted[deformer];
        if (deformer > 0 && clip.rate > 0) {
            make_steps_uneven(keys);
        }
        if (closes) {
            keys.back() = closed(skin, deformer, keys.back());
        }
        JointKeys& track = keying.tracks[head + deformer];
        if (first > 0) {
            if (!track.empty() && track.back().time == clip.keys[first - 1]) {
                track.pop_back();
            }
            track.push_back(
                {clip.keys[first - 1], closed(skin, deformer, keys.front()), Mark::required});
        }
        for (std::size_t key = 0; key < keys.size(); ++key) {
            keys[key].scale = keys[key].scale.cwiseMax(closed_scale);
            const bool is_end = key == 0 || key + 1 == keys.size();
            track.push_back({times[key], keys[key], is_end ? Mark::required : Mark::smooth});
        }
    }
    // A line, however thin, catches a pixel now and then, so it ends in a point, or is hidden.
    if (!set.embedded && last + 1 < clip.keys.size()) {
        const Vec3 point = parents(times.back()).head * fitted[0].back().translation;
        for (std::size_t deformer = 1; deformer < fitted.size(); ++deformer) {
            Transform key = fitted[deformer].back();
            key.translation = point;
            key.scale.setConstant(closed_scale);
            keying.tracks[head + deformer].push_back({clip.keys[last + 1], key, Mark::required});
        }
    }
}

/// The joint that does in the first lane what this one does in its own. A shared one is itself.
std::size_t in_first_lane(const Skin& skin, std::size_t joint) {
    const std::size_t first = skin.first_in(0);
    return joint < first ? joint : first + (joint - first) % (skin.first_in(1) - first);
}

/// Drops the keys that no rail misses. The errors of a chain add up, so its joints get less.
JointKeys thinned(const Keying& keying, std::size_t joint) {
    const Skin& skin = keying.skin;
    const std::size_t twin = in_first_lane(skin, joint);
    const std::size_t head = skin.head_of(0);
    std::vector<Vec3> points;
    if (twin < head) {
        const double reach = 2 * keying.clip.size + 1;
        points = {Vec3::UnitX() * reach, Vec3::UnitY() * reach, Vec3::UnitZ() * reach};
    } else {
        for (std::size_t rail = 0; rail < skin.mesh.rails.size(); ++rail) {
            const Vec2 offset = skin.mesh.rail_offset(0, rail);
            points.emplace_back(Vec3(offset.x(), offset.y(), 0) - pivot_of(skin.set, twin - head));
        }
        points.emplace_back(points.front() + Vec3::UnitZ() / 4); // Girth and roll show a little.
    }
    const double sharers = twin <= head ? static_cast<double>(skin.links) + 1 : 1;
    return thin_joint(keying.tracks[joint], points, skin.tolerance / sharers);
}

void add_chain(Baked& baked, const std::string& name, std::size_t count, int parent) {
    for (std::size_t link = 1; link <= count; ++link) {
        baked.joints.push_back({.parent = parent, .name = fmt::format("{}_{}", name, link)});
        parent = static_cast<int>(baked.joints.size()) - 1;
    }
}

} // namespace

Animation fit_skin(const Skin& skin, const StripClip& clip, bool is_thorough) {
    const StripSet& set = skin.set;
    Keying keying{skin, clip, make_motion(set.rig, *clip.clip, skin.limb.nodes, set.space),
                  std::vector<JointKeys>(skin.first_in(set.lanes))};
    if (set.embedded) {
        key_shared_joints(keying);
    }
    for (const Strip& strip : clip.strips) {
        key_strip(keying, strip, is_thorough);
    }
    Animation animation{.name = clip.clip->name, .duration = clip.keys.back(), .rate = clip.rate};
    for (std::size_t joint = 0; joint < keying.tracks.size(); ++joint) {
        // A lane that the clip does not use stays closed where the first lane starts.
        if (joint >= skin.first_in(1) && keying.tracks[joint].empty()) {
            const std::size_t twin = in_first_lane(skin, joint);
            const Transform& key = keying.tracks[twin].front().value;
            const std::size_t head = skin.head_of(0);
            keying.tracks[joint] = {{0, twin < head ? key : closed(skin, twin - head, key)}};
        }
        add_track(animation,
                  without_holds(set.thins_keys ? thinned(keying, joint) : keying.tracks[joint]));
    }
    return animation;
}

Baked bind_skin(const Skin& skin) {
    const StripSet& set = skin.set;
    Baked baked{Playback::skinned, mesh_of_lanes(skin.mesh.mesh, set.lanes)};
    if (set.embedded) {
        baked.hiding_joint = 0;
        baked.joints.push_back({.name = "hide"});
        add_chain(baked, "undo", skin.links, 0);
    }
    for (std::size_t lane = 0; lane < set.lanes; ++lane) {
        const std::string prefix = lane == 0 ? "" : fmt::format("lane{}_", lane + 1);
        if (!set.embedded) {
            add_chain(baked, prefix + "arm", skin.links, no_node);
        } else if (skin.links > 0) {
            baked.joints.push_back({.parent = 0, .name = prefix + "grip"});
        }
        const int above_head = static_cast<int>(baked.joints.size()) - 1;
        const std::span<Joint> deformers = add_deformers(baked, skin, prefix);
        for (Joint& joint : deformers) {
            joint.parent = set.embedded ? static_cast<int>(skin.links) : no_node;
        }
        if (skin.links > 0) {
            deformers.front().parent = above_head;
        }
    }
    return baked;
}

void set_rest_pose(Baked& baked, const Skin& skin) {
    const StripSet& set = skin.set;
    const Animation& first = baked.animations.front();
    // A cross-fade mixes the keys with this pose, and one from the same swing distorts them least.
    const Strip& strip = set.clips.front().strips.front();
    const double time = mix(strip.shown.from, std::min(strip.tied_until, first.duration), 0.5);
    for (std::size_t joint = 0; joint < baked.joints.size(); ++joint) {
        baked.joints[joint].rest = decode_joint(first, joint, time);
    }
    const Affine head = played_matrix(baked, first, static_cast<int>(skin.head_of(0)), time);
    for (std::size_t lane = 0; lane < set.lanes; ++lane) {
        for (std::size_t deformer = 0; deformer < skin.deformers; ++deformer) {
            Joint& joint = baked.joints[skin.head_of(lane) + deformer];
            joint.rest.translation =
                played_matrix(baked, first, joint.parent, time).inverse() * head.translation();
            joint.rest.scale.setConstant(resting_scale);
        }
    }
    if (set.embedded) {
        // Godot drops a key that equals the rest pose, so this is neither shown nor hidden.
        baked.joints[0].rest = {.scale = skin.limb.unit / 2};
    }
}

} // namespace trailbake
