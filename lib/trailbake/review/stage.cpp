#include "trailbake/anim/names.h"
#include "trailbake/bake/plan.h"
#include "trailbake/import/import.h"
#include "trailbake/review/preview.h"

namespace trailbake {
namespace {

const Surface clay{.double_sided = true, .color = {0.5, 0.48, 0.45, 1}};

/// Two pyramids on one square, as animation tools draw a bone. Its point moves with the child.
void add_bone_shape(Primitive& part, const std::vector<Affine>& rest, int parent, int child) {
    const auto joint = static_cast<std::uint16_t>(part.joints.size());
    append(part.joints, {parent, child});
    append(part.inverse_binds, {rest[parent].inverse(), rest[child].inverse()});
    const Vec3 from = rest[parent].translation();
    const Vec3 along = rest[child].translation() - from;
    const Vec3 side = along.unitOrthogonal() * along.norm() * 0.1;
    const Vec3 other = along.normalized().cross(side);
    const Vec3 waist = from + along * 0.2;
    const auto first = static_cast<std::uint32_t>(part.mesh.positions.size());
    append(part.mesh.positions,
           {waist + side, waist + other, waist - side, waist - other, from, from + along});
    part.influences[0].insert(part.influences[0].end(), 5, {{joint}});
    part.influences[0].push_back({{static_cast<std::uint16_t>(joint + 1)}});
    for (std::uint32_t corner = 0; corner < 4; ++corner) {
        const std::uint32_t next = first + (corner + 1) % 4;
        append(part.mesh.indices,
               {first + 4, next, first + corner, first + 5, first + corner, next});
    }
}

/// The meshes of a character or a weapon, in any format that a bake reads.
PlayedFile play_model(Scene scene) {
    return within(to_text(scene.path), [&] { return play_scene(std::move(scene)); });
}

/// If a file has no mesh but its effects, adds a part that draws a bone from each node to each
/// child of it, but for the nodes of effects.
void add_skeleton_if_bare(PlayedFile& file) {
    if (!std::ranges::all_of(file.parts, &Primitive::effect)) {
        return;
    }
    const Rig& rig = file.scene.rig;
    std::vector<bool> is_effect(rig.nodes.size());
    for (const Primitive& effect : file.parts) {
        for (const int joint : effect.joints) {
            is_effect[joint] = is_effect[joint] || !effect.influences.empty();
        }
    }
    const std::vector<Affine> rest = rest_pose(rig);
    Primitive part{.name = "skeleton", .surface = clay, .influences = {{}}};
    constexpr std::size_t most_joints = std::numeric_limits<std::uint16_t>::max() - 2;
    for (int node = 0; node < std::ssize(rig.nodes) && part.joints.size() < most_joints; ++node) {
        const int parent = rig.nodes[node].parent;
        if (parent == no_node || is_effect[node] || rig.nodes[node].has_mesh) {
            continue;
        }
        // A root stands on the floor at the origin, and is no part of the body.
        const Vec3 start = rest[parent].translation();
        if (!start.isZero(1e-6) && distance(start, rest[node].translation()) > 1e-4 &&
            rest[node].linear().determinant() != 0) {
            add_bone_shape(part, rest, parent, node);
        }
    }
    if (!part.joints.empty()) {
        file.parts.push_back(std::move(part));
    }
}

/// The options of a clip's bake that place the character and the weapon, under the user's `flags`.
Job recorded_job(const BakedClip& baked, const Settings& flags) {
    Draft draft = read_request({Kind::trail, flags});
    const Json options =
        baked.figures->value("options", baked.effect->value("options", Json::object()));
    for (const Option& option : kind_row(Kind::trail).options) {
        if (option.poses && options.contains(option.name) && !draft.given.has(option.name)) {
            within("its metadata", [&] { set_option(draft, option, options.at(option.name)); });
        }
    }
    return draft.job;
}

/// The character's motion from which a clip was baked.
Clip baked_motion(const Scene& character, const BakedClip& baked, const Settings& flags) {
    const Json source = baked.figures->value(
        "source_clip",
        baked.figures->value(Json::json_pointer("/blend/clips/0"), Json(baked.name)));
    try {
        const Clip& chosen = find_clip(character.clips, text_or(source, baked.name));
        Job job = recorded_job(baked, flags);
        job.trail = {};
        return prepare_clip(character.rig, chosen, resolve(job, character, chosen).edits).clip;
    } catch (const Error& error) {
        fail("{}: {}. Give the character and the --clips-from of the bake", to_text(character.path),
             error.what());
    }
}

/// Adds a model's nodes and parts below `parent`, in the space that the product of `holders` leads
/// to. Returns what was added to the index of each node.
int graft(PlayedFile& whole, const PlayedFile& model, int parent,
          std::vector<Affine> holders = {}) {
    std::vector<Node>& nodes = whole.scene.rig.nodes;
    const auto add = [&](Node node) {
        node.number = static_cast<int>(nodes.size());
        nodes.push_back(std::move(node));
    };
    // The last keeps the unit from a node that ignores its parent's own scale.
    append(holders, {model.scene.rig.to_world, Affine::Identity()});
    for (const Affine& holder : holders) {
        add({.parent = std::exchange(parent, static_cast<int>(nodes.size())),
             .rest = to_transform(holder)});
    }
    const int offset = parent + 1;
    for (Node node : model.scene.rig.nodes) {
        node.parent = node.parent == no_node ? parent : node.parent + offset;
        add(std::move(node));
    }
    for (Primitive part : model.parts) {
        part.node += offset;
        for (int& joint : part.joints) {
            joint += offset;
        }
        whole.parts.push_back(std::move(part));
    }
    return offset;
}

/// Makes a model's nodes, which `graft` put at `offset`, play `part` in the whole's last clip.
void graft_clip(PlayedFile& whole, const PlayedFile& model, int offset, const Clip& part,
                ClipIndex morphs) {
    Clip& clip = whole.scene.clips.back();
    clip.duration = std::max(clip.duration, part.duration);
    clip.frame_rate = part.frame_rate;
    const auto end = offset + std::ssize(model.scene.rig.nodes);
    clip.track = [others = clip.track, part, offset, end](int node) {
        const bool is_own = node >= offset && node < end;
        std::optional<Track> track = is_own ? part.track(node - offset) : others(node);
        if (is_own && track) {
            track->at = [at = track->at, last = part.duration](double time) {
                return at(std::min(time, last));
            };
        }
        return track;
    };
    if (morphs && *morphs < model.morphs.size()) {
        for (const auto& [node, track] : model.morphs[*morphs]) {
            whole.morphs.back()[node + offset] = track;
        }
    }
}

void start_clip(PlayedFile& whole, const std::string& name) {
    whole.scene.clips.push_back(rest_clip(name));
    whole.morphs.emplace_back();
}

/// From a node's own units to the metres in which a bake takes offsets.
Affine in_metres(const Rig& rig, int node) {
    return Affine(Eigen::Scaling(Vec3(rest_scale(rig, node).cwiseInverse())));
}

void add_weapon(PlayedFile& whole, const Scene& holder, int offset, BladeOptions blade) {
    if (blade.bone.empty()) {
        fail("--weapon needs a bone to hang from. Add --bone");
    }
    const int bone = within("--bone", [&] { return find_node(holder.rig, blade.bone); });
    const Path& path = blade.weapon.file;
    const PlayedFile weapon =
        within("--weapon", [&] { return play_model(read_scene(read_file(path), path)); });
    if (weapon.parts.empty()) {
        fail("--weapon: {} has no mesh. Name the weapon's own file", to_text(path));
    }
    resolve_blade(blade, holder);
    graft(whole, weapon, bone + offset, {in_metres(holder.rig, bone), socket_matrix(blade.weapon)});
}

/// Returns the offset of the character's nodes.
int add_character(PlayedFile& whole, PlayedFile file, const PlayedFile& character, const Job& job,
                  const Settings& flags) {
    const Rig& rig = character.scene.rig;
    const int offset = graft(whole, character, no_node);
    std::erase_if(whole.parts, [](const Primitive& part) { return part.effect; });
    std::erase_if(file.parts, [](const Primitive& part) { return !part.effect; });
    const int space =
        job.space == "world" || is_embedded(*file.metadata) ? no_node : find_node(rig, job.space);
    const int own = space == no_node ? graft(whole, file, no_node)
                                     : graft(whole, file, space + offset, {in_metres(rig, space)});
    for (const BakedClip& baked : baked_clips(*file.metadata)) {
        if (baked.name.empty() || contains(whole.scene.clips, baked.name, &Clip::name)) {
            continue;
        }
        start_clip(whole, baked.name);
        const Clip motion = baked_motion(character.scene, baked, flags);
        graft_clip(whole, character, offset, motion, motion.animation);
        const std::vector<Clip>& clips = file.scene.clips;
        if (!clips.empty()) {
            const Clip& clip = clips.size() == 1 ? clips.front() : find_clip(clips, baked.name);
            graft_clip(whole, file, own, clip, &clip - clips.data());
        }
    }
    return offset;
}

int add_whole_file(PlayedFile& whole, const PlayedFile& file) {
    const int offset = graft(whole, file, no_node);
    for (std::size_t index = 0; index < file.scene.clips.size(); ++index) {
        start_clip(whole, file.scene.clips[index].name);
        graft_clip(whole, file, offset, file.scene.clips[index], index);
    }
    return offset;
}

void check_stage_flags(const Settings& flags, bool has_own_character, bool is_baked) {
    for (const auto& [name, words] : flags) {
        const bool of_weapon = name.starts_with("weapon") || name == "bone" || name == "grip";
        if (of_weapon && !flags.contains("weapon")) {
            fail("--{} has no effect without --weapon", name);
        }
        if (name == "input" && !is_baked) {
            fail("--character goes with a baked file, and trailbake did not make this one. Leave "
                 "it out");
        }
        if (is_baked && !flags.contains("input") && !(of_weapon && has_own_character)) {
            fail("--{} has no effect without --character", name);
        }
    }
}

} // namespace

PlayedFile stage_file(PlayedFile file, const Settings& flags) {
    const bool embedded = is_embedded(*file.metadata);
    const std::vector<BakedClip> baked = baked_clips(*file.metadata);
    check_stage_flags(flags, embedded, !baked.empty());
    Job job = baked.empty() ? read_request({Kind::trail, flags}).job : Job();
    if (baked.empty() && !flags.empty()) {
        job.import.input = file.scene.path;
        file = play_model(load_scene(job.import));
    }
    if (embedded || baked.empty()) {
        add_skeleton_if_bare(file);
    }
    if (flags.empty()) {
        return file;
    }
    job = baked.empty() ? job : recorded_job(baked.front(), flags);
    PlayedFile whole{.scene = {file.scene.path}, .metadata = file.metadata};
    Scene holder = file.scene;
    int offset = 0;
    if (flags.contains("input")) {
        PlayedFile character = play_model(load_scene(job.import));
        add_skeleton_if_bare(character);
        holder = character.scene;
        offset = add_character(whole, std::move(file), character, job, flags);
    } else {
        offset = add_whole_file(whole, file);
    }
    if (flags.contains("weapon")) {
        add_weapon(whole, holder, offset, job.trail.blade);
    }
    return whole;
}

std::vector<bool> matching_parts(const PlayedFile& file, const std::vector<std::string>& patterns) {
    const Scene& scene = file.scene;
    std::vector<bool> matched(file.parts.size());
    for (const std::string& pattern : patterns) {
        const auto matches = [&](const std::string& name) {
            return name == pattern || matches_glob(pattern, name);
        };
        bool found = false;
        for (std::size_t index = 0; index < matched.size(); ++index) {
            const Primitive& part = file.parts[index];
            const std::string& mesh = scene.rig.nodes[part.node].mesh_name;
            bool hit = matches(part.name) || (!mesh.empty() && matches(mesh));
            // An effect that hangs from a prop is no part of it.
            for (int node = part.node; !hit && !part.effect && node != no_node;
                 node = scene.rig.nodes[node].parent) {
                hit = matches(scene.rig.nodes[node].name);
            }
            found = found || hit;
            matched[index] = matched[index] || hit;
        }
        if (!found) {
            fail("'{}' matches no mesh. The nearest are {}", pattern,
                 nearest_names(pattern, names_of(file.parts)));
        }
    }
    return matched;
}

} // namespace trailbake
