#pragma once

#include "trailbake/core/json.h"
#include "trailbake/import/scene.h"
#include "trailbake/playback/baked.h"
#include "trailbake/trail/still.h"
#include "trailbake/write/samples.h"

namespace trailbake {

/// A trail or a rope on its way into a file.
struct EffectFile {
    Baked baked;
    std::span<const Section> sections;
    const std::string& name;
    const Json& metadata;
    double key_rate = 30; ///< Hz, for an animation that states none.
};

/// How the motion of a bake came from the clips of its scene.
struct ClipOrigin {
    std::vector<std::string> clips; ///< The chosen one, then any that are mixed with it.
    /// Makes the motion again, from a scene that has the same clips and perhaps more nodes.
    std::function<Clip(const Scene&)> edit_again;
};

/// The character that an effect is embedded in.
struct Host {
    const Scene& scene;
    /// For each of the effect's animations, the motion that it was baked from. One that is not
    /// the character's own animation, unchanged, is written into the copy as a new clip.
    std::span<const Clip* const> clips;
    double tolerance = 0; ///< For a new clip's keys.
    KeyRate key_rate;
    std::span<const ClipOrigin* const> origins; ///< One for each of `clips`.
};

struct Written {
    Bytes bytes;
    std::vector<Path> files_read; ///< Missing ones too: the file changes when they appear.
    std::vector<std::string> notes;
};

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
    /// A copy of the character in which the effect plays with its clips and is hidden in all
    /// others. An earlier effect of the same name is replaced.
    Written (*embed)(EffectFile&&, const Host&) = nullptr;
    /// Whether the input is a character that `embed` can copy.
    bool (*can_copy)(const Scene&) = nullptr;
    /// A name for a new clip of the copy, which none of the character's own has.
    std::string (*free_clip_name)(const Scene&, const Clip&) = nullptr;
    /// The rate at which a copy must key a new clip. Throws if the user asked for another.
    double (*new_clip_rate)(const Scene&, const KeyRate&) = nullptr;
    Bytes (*write_samples)(const Samples&) = nullptr;

    bool holds(Playback form) const { return std::ranges::count(forms, form) > 0; }
};

// The writers, each in its own file. `binary` is GLB, and a .gltf is self-contained too.
Bytes write_gltf(EffectFile&& effect, bool binary);
Written embed_effect(EffectFile&& effect, const Host& host, bool binary);
Bytes write_json(EffectFile&& effect); ///< As schemas/baked.schema.json describes it.

/// By the extension. Each throws, with those that would do, if no format of its kind has it.
const OutputFormat& effect_format(const Path& path);
const OutputFormat& samples_format(const Path& path); ///< With no path, JSON.

} // namespace trailbake
