#include "trailbake/review/played.h"

#include "trailbake/anim/motion.h"
#include "trailbake/playback/baked.h"

namespace trailbake {
namespace {

/// Adds the morph targets to each value, and then takes the weighted sum of what
/// `apply(matrix, value)` makes of it for each of its joints.
template <class Apply>
std::vector<Vec3> deformed(const Primitive& part, const Deformation& deformation,
                           std::vector<Vec3> values, const std::vector<std::vector<Vec3>>& targets,
                           const Apply& apply) {
    for (const auto& [target, weight] : deformation.weights) {
        for (std::size_t vertex = 0; vertex < targets[target].size(); ++vertex) {
            values[vertex] += targets[target][vertex] * weight;
        }
    }
    const std::vector<Affine>& matrices = deformation.matrices;
    for (std::size_t vertex = 0; vertex < values.size(); ++vertex) {
        Vec3 sum = part.influences.empty() ? apply(matrices[0], values[vertex]) : Vec3::Zero();
        for (const std::vector<Influence>& set : part.influences) {
            for (int slot = 0; slot < 4; ++slot) {
                if (const double weight = set[vertex].weights[slot]; weight != 0) {
                    sum += apply(matrices[set[vertex].joints[slot]], values[vertex]) * weight;
                }
            }
        }
        values[vertex] = sum;
    }
    return values;
}

/// The items of the list `key`; or, if there is no such list, `owner` itself.
std::vector<const Json*> items_or_self(const Json& owner, const char* key) {
    const auto address = [](const Json& item) { return &item; };
    return owner.contains(key) ? mapped(owner.at(key), address) : std::vector{&owner};
}

} // namespace

MorphWeights weights_at(const MorphTrack& track, double time) {
    const KeyPosition place = locate(track.times, time);
    MorphWeights weights;
    const auto add_row = [&](std::size_t row, double share) {
        for (const auto& [target, weight] : track.rows[row]) {
            weights.emplace_back(target, weight * share);
        }
    };
    if (track.interpolation == "CUBICSPLINE") {
        const double rest = 1 - place.fraction;
        const double bulge =
            (track.times[place.next] - track.times[place.index]) * place.fraction * rest;
        add_row(3 * place.index + 1, smoothstep(rest));
        add_row(3 * place.index + 2, bulge * rest);
        add_row(3 * place.next, -bulge * place.fraction);
        add_row(3 * place.next + 1, smoothstep(place.fraction));
    } else {
        const double fraction = track.interpolation == "STEP" ? 0 : place.fraction;
        add_row(place.index, 1 - fraction);
        add_row(place.next, fraction);
    }
    return weights;
}

Player make_player(const PlayedFile& file, const Primitive& part, ClipIndex clip) {
    const std::string name = to_text(file.scene.path);
    const Clip rest = rest_clip();
    const Clip& played = clip ? file.scene.clips[*clip] : rest;
    Motion motion = within(name, [&] {
        check_clip_length(played);
        return make_motion(file.scene.rig, played, part.joints);
    });
    MorphTrack morph;
    if (clip && !part.position_targets.empty() && file.morphs[*clip].contains(part.node)) {
        morph = file.morphs[*clip].at(part.node);
    }
    Player player{&part, motion.corners};
    merge_times(player.keys, times_within(morph.times, {0, motion.duration}));
    player.at = [name, motion = std::move(motion), morph, rest_weights = part.rest_weights,
                 binds = part.inverse_binds](double time) {
        Deformation deformation{within(name, [&] { return motion.at(time); }),
                                morph.times.empty() ? rest_weights : weights_at(morph, time)};
        for (std::size_t joint = 0; joint < binds.size(); ++joint) {
            deformation.matrices[joint] = deformation.matrices[joint] * binds[joint];
        }
        return deformation;
    };
    return player;
}

std::vector<Vec3> played_positions(const Primitive& part, const Deformation& deformation) {
    const auto place = [](const Affine& matrix, const Vec3& position) -> Vec3 {
        return matrix.linear() * position + matrix.translation();
    };
    auto positions = deformed(part, deformation, part.mesh.positions, part.position_targets, place);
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
    const auto turn = [](const Affine& matrix, const Vec3& normal) -> Vec3 {
        return matrix.linear() * normal;
    };
    auto normals = deformed(part, deformation, part.mesh.normals, part.normal_targets, turn);
    for (Vec3& normal : normals) {
        normal.normalize();
    }
    return normals;
}

bool is_visible(std::span<const Vec3> positions, const Triangle& corners) {
    constexpr double thinnest = 2 * hidden_scale; // What is left of 2 m, once hidden.
    const Vec3 side = positions[corners[1]] - positions[corners[0]];
    const Vec3 other = positions[corners[2]] - positions[corners[0]];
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

std::vector<BakedClip> baked_clips(const Json& metadata) {
    std::vector<BakedClip> clips;
    for (const Json* effect : items_or_self(metadata, "effects")) {
        for (const Json* figures : items_or_self(*effect, "clips")) {
            if (figures->is_object() && !figures->empty()) {
                const std::string part =
                    text_or(figures->value("node", effect->value("name", Json())));
                clips.push_back({text_or(figures->value("clip", Json())), part, effect, figures});
            }
        }
    }
    return clips;
}

} // namespace trailbake
