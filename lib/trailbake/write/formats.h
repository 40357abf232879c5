#pragma once

#include "trailbake/import/scene.h"
#include "trailbake/write/samples.h"

#include <set>

namespace trailbake {

/// The motion that one of an effect's animations was baked from.
struct HostClip {
    Clip clip;
    std::vector<std::string> sources; ///< The chosen clip, then any that are mixed with it.
    // For its keys, if a copy of the character has to add it:
    double tolerance = 1e-3;
    KeyRate key_rate;
};

/// One clip and weapon of a pack.
struct PackNode {
    std::string name;
    Mesh mesh;
    std::vector<Section> sections;
};

/// A trail or a rope on its way into a file.
struct EffectFile {
    Baked baked;
    std::vector<Section> sections;
    std::string name;
    Json metadata;
    std::vector<HostClip> clips; ///< One for each animation, unless there is no character.
    std::string weapon;          ///< What a pack calls its blade.
    std::vector<PackNode> nodes; ///< Of a pack, in place of the one mesh.
};

struct Embedding;

/// One kind of output file. A function is null if it cannot hold that.
struct OutputFormat {
    std::string_view extension;
    std::string_view name;
    std::vector<Playback> forms; ///< The first is a trail's default.
    bool has_sections = false;   ///< Whether it lists a static trail's sections.
    bool has_several_clips = false;
    bool has_bounds_triangle = false;
    bool keys_on_frames = false; ///< Whether engines read only keys on the rate that it states.
    Bytes (*write)(EffectFile&&) = nullptr;
    /// A copy of the character in which each effect plays with its clips, and is hidden in all
    /// others.
    Bytes (*embed)(Embedding&&) = nullptr;
    /// Whether the input is a character that `embed` can copy.
    bool (*can_copy)(const Scene&) = nullptr;
    Bytes (*write_samples)(const Samples&) = nullptr;

    bool holds(Playback form) const { return std::ranges::count(forms, form) > 0; }
};

// The writers, each in its own file. `binary` is GLB, and a .gltf is self-contained too.
Bytes write_gltf(EffectFile&& effect, bool binary);
Bytes embed_in_gltf(Embedding&& embedding, bool binary);
Bytes write_fbx(EffectFile&& effect);
Bytes embed_in_fbx(Embedding&& embedding);
Bytes write_json(EffectFile&& effect); ///< As schemas/baked.schema.json describes it.

/// By the extension. Each throws, with those that would do, if no format of its kind has it.
const OutputFormat& effect_format(const Path& path);
const OutputFormat& samples_format(const Path& path); ///< With no path, JSON.

bool can_embed(const Path& path);

} // namespace trailbake
