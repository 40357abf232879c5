#pragma once

#include "trailbake/core/json.h"
#include "trailbake/core/time.h"
#include "trailbake/import/parts.h"

// A finished file, played by the arithmetic of the glTF specification. None of this shares code
// with playback/, so it is a second opinion on what the encoders wrote.

namespace trailbake {

/// A weights channel. A cubic one has three rows for each key: slope in, value, slope out.
struct MorphTrack {
    std::vector<double> times;
    std::vector<MorphWeights> rows;
    std::string interpolation = "LINEAR";
};

MorphWeights weights_at(const MorphTrack& track, double time);

/// A static trail, as the players in lib/players show it.
struct Reveal {
    std::string clip;
    Curve lifetime;
    double period = 0; ///< Of a clip that loops.
    bool is_tiled = false;
    double pivot = 1;
    std::vector<Curve> strokes; ///< Of a crescent: each one's u over its births.
};

struct PlayedFile {
    /// The rig and a clip for each animation. A JSON output has one node, and no `gltf`.
    Scene scene;
    std::vector<Primitive> parts;
    /// For each clip, the morph weights of the nodes whose weights it keys.
    std::vector<std::map<int, MorphTrack>> morphs;
    /// The sections of a JSON trail as a strip from base to tip, with time as u.
    std::optional<Primitive> sections;
    std::shared_ptr<const Json> metadata; ///< An object; empty if trailbake did not write the file.
    /// For static trails that are to play, by the name of their part.
    std::map<std::string, Reveal> reveals;
};

/// Reads any glTF, GLB or FBX file, or a JSON trail or rope. Errors name the file.
PlayedFile load_played_file(const Path& path);

/// The same for bytes in memory. `path` gives the format and locates side files.
PlayedFile read_played_file(std::string_view bytes, const Path& path);

/// The same for a model in any format. Only glTF and FBX get any metadata. Errors do not name it.
PlayedFile play_scene(Scene scene);

/// The index of a clip of the file. With none, nodes and weights are at rest.
using ClipIndex = std::optional<std::size_t>;

/// All that moves a part at one time.
struct Deformation {
    std::vector<Affine> matrices; ///< From the mesh's space to the world, for each of its joints.
    MorphWeights weights;
};

/// One part in one clip. Outside its keys the end poses hold.
struct Player {
    const Primitive* part = nullptr;
    std::vector<double> keys; ///< Sorted: every key that moves the part, and the clip's ends.
    std::function<Deformation(double time)> at;
};

Player make_player(const PlayedFile& file, const Primitive& part, ClipIndex clip);

std::vector<Vec3> played_positions(const Primitive& part, const Deformation& deformation);

/// Of unit length; none if the mesh has none.
std::vector<Vec3> played_normals(const Primitive& part, const Deformation& deformation);

/// Whether a triangle is thick enough to be seen. Effects hide by collapsing.
bool is_visible(std::span<const Vec3> positions, const Triangle& corners);

/// Calls `visit(corners)` with the vertex indices of each triangle that is visible.
template <class Visit>
void for_visible_triangles(const Mesh& mesh, const std::vector<Vec3>& positions,
                           const Visit& visit) {
    for_triangles(mesh, [&](const Triangle& corners) {
        if (is_visible(positions, corners)) {
            visit(corners);
        }
    });
}

double visible_area(const Mesh& mesh, const std::vector<Vec3>& positions);

/// What a file's metadata says of one clip of one effect. It points into that metadata.
struct BakedClip {
    std::string name; ///< Empty for a rope that had no input.
    std::string part; ///< The name of the part that draws it.
    const Json* effect = nullptr;
    const Json* figures = nullptr; ///< The effect itself, if that has only this clip.
};

/// Metadata is not checked when it is read, so a name in it may be any value.
inline std::string text_or(const Json& value, const std::string& otherwise = "") {
    return value.is_string() ? value.get<std::string>() : otherwise;
}

/// Whether the file is a copy of a character.
inline bool is_embedded(const Json& metadata) {
    return metadata.contains("effects");
}

std::vector<BakedClip> baked_clips(const Json& metadata);

/// Gives each static trail its Reveal, and a clip to play in. Of a pack it keeps one weapon: that
/// of this name, or else the first.
PlayedFile with_reveals(PlayedFile file, const std::string& weapon = "");

/// What shows at one time of the clip.
struct Revealed {
    Span births;
    /// The place in the texture for a point of the mesh, and then its opacity.
    std::function<Vec3(const Vec2& uv, double birth)> look;
};

Revealed revealed_at(const Reveal& reveal, double time);

} // namespace trailbake
