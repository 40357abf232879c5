#include "trailbake/review/played.h"

#include "trailbake/anim/motion.h"
#include "trailbake/core/limits.h"
#include "trailbake/import/fbx/record.h"
#include "trailbake/import/import.h"
#include "trailbake/playback/baked.h"

namespace trailbake {
namespace {

std::vector<Vec3> morphed(std::vector<Vec3> values, const std::vector<std::vector<Vec3>>& targets,
                          const MorphWeights& weights) {
    for (const auto& [target, weight] : weights) {
        for (std::size_t vertex = 0; vertex < targets[target].size(); ++vertex) {
            values[vertex] += targets[target][vertex] * weight;
        }
    }
    return values;
}

/// Replaces each value by the weighted sum of what `apply(joint, value)` makes of it.
template <class Apply>
void skin_values(const Primitive& part, std::vector<Vec3>& values, const Apply& apply) {
    for (std::size_t vertex = 0; vertex < values.size(); ++vertex) {
        Vec3 sum = part.influences.empty() ? apply(0, values[vertex]) : Vec3::Zero();
        for (const std::vector<Influence>& set : part.influences) {
            for (int slot = 0; slot < 4; ++slot) {
                if (const double weight = set[vertex].weights[slot]; weight != 0) {
                    sum += apply(set[vertex].joints[slot], values[vertex]) * weight;
                }
            }
        }
        values[vertex] = sum;
    }
}

void add_baked_clips(std::vector<BakedClip>& clips, const Json& effect) {
    const auto add = [&](const Json& figures) {
        if (figures.is_object() && !figures.empty()) {
            const Json part = figures.value("node", effect.value("name", Json()));
            clips.push_back(
                {text_or(figures.value("clip", Json())), text_or(part), &effect, &figures});
        }
    };
    if (effect.contains("clips")) {
        std::for_each(effect.at("clips").begin(), effect.at("clips").end(), add);
    } else {
        add(effect);
    }
}

} // namespace

PlayedFile load_played_file(const Path& path) {
    return read_played_file(read_file(path), path);
}

PlayedFile read_played_file(std::string_view bytes, const Path& path) {
    PlayedFile file = within(to_text(path), [&] {
        const std::string extension = extension_of(path);
        if (extension == ".json") {
            return reading_json("not a baked trail or rope", "Bake the file again",
                                [&] { return play_json(parse_json(bytes), path); });
        }
        if (extension == ".fbx" || fbx::is_binary_fbx(bytes)) {
            return play_scene(read_fbx_scene(Bytes(bytes), path));
        }
        if (extension != ".gltf" && extension != ".glb" && !bytes.starts_with("glTF")) {
            fail("this is not baked output. Give a .glb, .gltf, .fbx or .json file");
        }
        return play_scene(read_gltf_scene(Bytes(bytes), path));
    });
    // The parts of a pack are one effect, and are told apart by their nodes.
    for (Primitive& part : file.parts) {
        if (part.effect && !part.mesh.births.empty() && file.metadata->contains("clips") &&
            file.scene.format != "JSON") {
            part.name = file.scene.rig.nodes[part.node].name;
        }
    }
    return file;
}

Player make_player(const PlayedFile& file, const Primitive& part, ClipIndex clip) {
    const std::string name = to_text(file.scene.path);
    const Clip rest = rest_clip();
    const Clip& played = clip ? file.scene.clips[*clip] : rest;
    Motion motion = within(name, [&] {
        check_clip_length(played);
        return make_motion(file.scene.rig, played, part.joints);
    });
    MorphTrack morph{{}, [weights = part.rest_weights](double) { return weights; }};
    if (clip && !part.position_targets.empty() && file.morphs[*clip].contains(part.node)) {
        morph = file.morphs[*clip].at(part.node);
    }
    Player player{&part, motion.corners};
    merge_times(player.keys, times_within(morph.times, {0, motion.duration}));
    player.at = [name, motion = std::move(motion), morph, binds = part.inverse_binds](double time) {
        Deformation deformation{within(name, [&] { return motion.at(time); }), morph.at(time)};
        for (std::size_t joint = 0; joint < binds.size(); ++joint) {
            deformation.matrices[joint] = deformation.matrices[joint] * binds[joint];
        }
        return deformation;
    };
    return player;
}

std::vector<Vec3> played_positions(const Primitive& part, const Deformation& deformation) {
    std::vector<Vec3> positions =
        morphed(part.mesh.positions, part.position_targets, deformation.weights);
    skin_values(part, positions, [&](std::size_t joint, const Vec3& position) -> Vec3 {
        const Affine& matrix = deformation.matrices[joint];
        return matrix.linear() * position + matrix.translation();
    });
    for (const Vec3& position : positions) {
        if (!(position.cwiseAbs().sum() < limits::metres)) {
            fail("a vertex of '{}' is past the limit of {:g} m. Check the file's scales", part.name,
                 limits::metres);
        }
    }
    return positions;
}

std::vector<Vec3> played_normals(const Primitive& part, const Deformation& deformation) {
    if (part.mesh.normals.empty()) {
        return {};
    }
    std::vector<Vec3> normals =
        morphed(part.mesh.normals, part.normal_targets, deformation.weights);
    skin_values(part, normals, [&](std::size_t joint, const Vec3& normal) -> Vec3 {
        return deformation.matrices[joint].linear() * normal;
    });
    for (Vec3& normal : normals) {
        normal.normalize();
    }
    return normals;
}

bool is_visible(const Vec3& first, const Vec3& second, const Vec3& third) {
    constexpr double thinnest = 2 * hidden_scale; // What is left of 2 m, once hidden.
    const Vec3 side = second - first;
    const Vec3 other = third - first;
    const double longest =
        std::max({side.squaredNorm(), other.squaredNorm(), (other - side).squaredNorm()});
    return side.cross(other).squaredNorm() > thinnest * thinnest * longest;
}

double visible_area(const Mesh& mesh, const std::vector<Vec3>& positions) {
    double area = 0;
    for_visible_triangles(mesh, positions, [&](const auto& corners) {
        area += area_normal(positions, corners).norm() / 2;
    });
    return area;
}

std::string text_or(const Json& value, const std::string& otherwise) {
    return value.is_string() ? value.get<std::string>() : otherwise;
}

bool is_embedded(const Json& metadata) {
    return metadata.contains("effects");
}

std::vector<BakedClip> baked_clips(const Json& metadata) {
    std::vector<BakedClip> clips;
    if (!is_embedded(metadata)) {
        add_baked_clips(clips, metadata);
        return clips;
    }
    for (const Json& effect : metadata.at("effects")) {
        add_baked_clips(clips, effect);
    }
    return clips;
}

} // namespace trailbake
