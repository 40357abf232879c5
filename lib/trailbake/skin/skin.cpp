#include "trailbake/skin/skin.h"

#include "trailbake/playback/decode.h"
#include "trailbake/skin/fit.h"
#include "trailbake/skin/keying.h"
#include "trailbake/skin/spline_weights.h"

#include <fmt/format.h>

namespace trailbake {
namespace {

/// Of a deformer. Lanes that wait are stretched between two parents, so they must be thinner than
/// what hides in a point.
constexpr double closed_scale = hidden_scale / 20;

/// Godot makes levels of detail from the rest pose, and cuts holes where only some vertices meet.
/// At this scale those of each row are one float, which leaves it nothing to join.
constexpr double resting_scale = 1e-10;

/// The joints that all lanes share come first. Each lane then has its mount and its deformers.
std::size_t shared_joints(const StripSet& set, std::size_t links) {
    return set.embedded ? 1 + links : 0;
}

/// An arm, or a grip.
std::size_t mount_joints(const StripSet& set, std::size_t links) {
    return set.embedded ? std::min<std::size_t>(links, 1) : links;
}

std::size_t first_mount(const Skin& skin, std::size_t lane) {
    const std::size_t links = skin.plan.links;
    return shared_joints(skin.set, links) +
           lane * (mount_joints(skin.set, links) + skin.plan.deformers);
}

std::size_t head_joint(const Skin& skin, std::size_t lane) {
    return first_mount(skin, lane) + mount_joints(skin.set, skin.plan.links);
}

/// Keys the hider and the undoing chain over each run of keys in which any lane shows.
void key_shared_joints(Keying& keying) {
    const StripClip& clip = keying.clip;
    const Limb& limb = keying.skin.limb;
    std::vector<Span> runs;
    for (const Strip& strip : clip.strips) {
        runs.push_back({static_cast<double>(clip.key_at(strip.shown.from)),
                        static_cast<double>(clip.key_at(strip.shown.to) + 1)});
    }
    JointKeys& hider = keying.tracks[0];
    const auto key_hider = [&](std::size_t key, double scale) {
        if (key < clip.keys.size() && (hider.empty() || hider.back().time < clip.keys[key])) {
            hider.push_back({clip.keys[key], {.scale = limb.unit * scale}, Mark::required});
        }
    };
    for (const Span& run : merge_spans(std::move(runs))) {
        const auto first = static_cast<std::size_t>(run.from);
        const auto last = static_cast<std::size_t>(run.to) - 1;
        if (first > 0) {
            key_hider(first - 1, hidden_scale);
        }
        key_hider(first, 1);
        key_hider(last, 1);
        key_hider(last + 1, hidden_scale);
        if (keying.skin.plan.links > 0) {
            key_chain(keying, 1, first, last,
                      [&](double time) { return undo_limb(limb, keying.limb.at(time)); });
        }
    }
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

void key_strip(Keying& keying, const Strip& strip, double tolerance, bool is_thorough) {
    const Skin& skin = keying.skin;
    const StripSet& set = skin.set;
    const StripClip& clip = keying.clip;
    const std::size_t first = clip.key_at(strip.shown.from);
    const std::size_t last = clip.key_at(strip.shown.to);
    const std::size_t mount = first_mount(skin, strip.lane);
    const std::size_t head = head_joint(skin, strip.lane);
    if (head > mount) {
        key_chain(keying, mount, first, last, [&](double time) {
            const std::vector<Affine> held = keying.limb.at(std::min(time, strip.tied_until));
            return set.embedded
                       ? Chain{hold_axes(skin.limb, keying.limb.at(time).back(), held.back())}
                       : copy_limb(held);
        });
    }
    const auto parents = [&](double time) {
        if (!set.embedded) {
            return Parents{played_chain(keying, Affine::Identity(), mount, head - mount, time)};
        }
        const Affine bone = in_metres(skin.limb, keying.limb.at(time).back());
        return Parents{played_chain(keying, bone, mount, head - mount, time),
                       played_chain(keying, bone, 1, skin.plan.links, time)};
    };
    const std::span times = std::span(clip.keys).subspan(first, last + 1 - first);
    constexpr double tolerances = 9;
    std::vector<std::vector<Transform>> fitted =
        fit_deformers({set, skin.mesh, strip, times, skin.plan.deformers, parents, clip.size,
                       tolerances * tolerance, is_thorough});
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
    // A line, however thin, catches a pixel now and then, so without a hider it ends in a point.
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

/// A lane that a clip does not use stays closed where the first lane starts.
void key_unused_lanes(Keying& keying) {
    const Skin& skin = keying.skin;
    const std::size_t first = first_mount(skin, 0);
    const std::size_t each = first_mount(skin, 1) - first;
    for (std::size_t joint = first + each; joint < keying.tracks.size(); ++joint) {
        if (keying.tracks[joint].empty()) {
            const std::size_t twin = first + (joint - first) % each;
            const Transform& key = keying.tracks[twin].front().value;
            const std::size_t head = head_joint(skin, 0);
            keying.tracks[joint] = {{0, twin < head ? key : closed(skin, twin - head, key)}};
        }
    }
}

/// Drops the keys that no rail misses. The errors of a chain add up, so its joints get less.
JointKeys thinned(const Keying& keying, std::size_t joint, double tolerance) {
    const Skin& skin = keying.skin;
    const std::size_t first = first_mount(skin, 0);
    const std::size_t in_first_lane =
        joint < first ? 0 : first + (joint - first) % (first_mount(skin, 1) - first);
    const std::size_t head = head_joint(skin, 0);
    std::vector<Vec3> points;
    if (in_first_lane < head) {
        const double reach = 2 * keying.clip.size + 1;
        points = {Vec3::UnitX() * reach, Vec3::UnitY() * reach, Vec3::UnitZ() * reach};
    } else {
        for (std::size_t rail = 0; rail < skin.mesh.rails.size(); ++rail) {
            const Vec2 offset = skin.mesh.rail_offset(0, rail);
            points.emplace_back(Vec3(offset.x(), offset.y(), 0) -
                                pivot_of(skin.set, in_first_lane - head));
        }
        points.emplace_back(points.front() + Vec3::UnitZ() / 4); // Girth and roll show a little.
    }
    const auto links = static_cast<double>(skin.plan.links);
    return thin_joint(keying.tracks[joint], points,
                      in_first_lane <= head ? tolerance / (links + 1) : tolerance);
}

void add_chain(Baked& baked, const std::string& name, std::size_t count, int parent) {
    for (std::size_t link = 1; link <= count; ++link) {
        baked.joints.push_back({.parent = parent, .name = fmt::format("{}_{}", name, link)});
        parent = static_cast<int>(baked.joints.size()) - 1;
    }
}

void add_lane(Baked& baked, const Skin& skin, std::size_t lane) {
    const StripSet& set = skin.set;
    const std::size_t links = skin.plan.links;
    const std::size_t count = skin.plan.deformers;
    const std::string prefix = lane == 0 ? "" : fmt::format("lane{}_", lane + 1);
    const int top = set.embedded ? 0 : no_node;
    if (!set.embedded) {
        add_chain(baked, prefix + "arm", links, top);
    } else if (links > 0) {
        baked.joints.push_back({.parent = top, .name = prefix + "grip"});
    }
    const auto head = static_cast<int>(baked.joints.size());
    for (std::size_t deformer = 0; deformer < count; ++deformer) {
        Joint& joint = baked.joints.emplace_back();
        joint.bind = skin.mesh.to_offset(deformer_place(deformer, count))
                         .inverse()
                         .translate(pivot_of(set, deformer));
        if (deformer == 0) {
            joint.parent = links > 0 ? head - 1 : top;
            joint.name = prefix + "head";
        } else {
            joint.parent = set.embedded ? static_cast<int>(links) : top;
            joint.name = fmt::format("{}body_{:02}", prefix, deformer);
        }
    }
    add_influences(baked.mesh, skin, head);
}

} // namespace

std::size_t links_for(const StripSet& set, std::size_t joints) {
    // Seven links hold a human arm to a millimetre. What four leave undone, the fit takes up.
    const std::size_t useful = set.embedded ? 4 : 7;
    // The smallest skin has none, and after that they get a share of each joint more.
    constexpr std::size_t smallest = 2 + fewest_deformers;
    return std::min({(std::max(joints, smallest) - smallest) / (set.embedded ? 3 : 2), useful,
                     limb_depth(set)});
}

std::size_t joints_beside_deformers(const StripSet& set, std::size_t links) {
    return 1 + shared_joints(set, links) + set.lanes * mount_joints(set, links);
}

Animation fit_skin(const Skin& skin, const StripClip& clip, double tolerance, bool is_thorough) {
    const StripSet& set = skin.set;
    Keying keying{skin, clip, make_motion(set.rig, *clip.clip, skin.limb.nodes, set.space),
                  std::vector<JointKeys>(first_mount(skin, set.lanes))};
    if (set.embedded) {
        key_shared_joints(keying);
    }
    for (const Strip& strip : clip.strips) {
        key_strip(keying, strip, tolerance, is_thorough);
    }
    key_unused_lanes(keying);
    Animation animation{.name = clip.clip->name, .duration = clip.keys.back(), .rate = clip.rate};
    for (std::size_t joint = 0; joint < keying.tracks.size(); ++joint) {
        add_track(animation, without_holds(set.thins_keys ? thinned(keying, joint, tolerance)
                                                          : keying.tracks[joint]));
    }
    return animation;
}

Baked bind_skin(const Skin& skin) {
    const StripSet& set = skin.set;
    Baked baked{Playback::skinned, mesh_of_lanes(skin.mesh.mesh, set.lanes)};
    if (set.embedded) {
        baked.hider = 0;
        baked.joints.push_back({.name = "hide"});
        add_chain(baked, "undo", skin.plan.links, 0);
    }
    for (std::size_t lane = 0; lane < set.lanes; ++lane) {
        add_lane(baked, skin, lane);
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
    const Affine head = played_matrix(baked, first, static_cast<int>(head_joint(skin, 0)), time);
    for (std::size_t lane = 0; lane < set.lanes; ++lane) {
        for (std::size_t deformer = 0; deformer < skin.plan.deformers; ++deformer) {
            Joint& joint = baked.joints[head_joint(skin, lane) + deformer];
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
