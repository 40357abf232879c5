#pragma once

#include "trailbake/anim/mixing/layers.h"
#include "trailbake/core/files.h"
#include "trailbake/import/scene.h"
#include "trailbake/playback/effect.h"

#include <bit>
#include <set>

namespace trailbake {

/// Of baked files and of `sample` output. It rises only when a reader must change.
constexpr int format_version = 1;

struct Samples {
    std::vector<BonePath> paths;
    std::vector<BlendReport> blends; ///< One for each clip, empty unless it is mixed.
};

/// The clips that were mixed, with their weights and phases.
Json blend_json(const BlendReport& report);

Json events_json(const Clip& clip);

Bytes write_samples_csv(const Samples& samples);

/// As schemas/samples.schema.json describes it.
Bytes write_samples_json(const Samples& samples);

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

    bool holds(Playback form) const { return contains(forms, form); }
};

// GLB and FBX store numbers as this machine does.
static_assert(std::endian::native == std::endian::little);

template <class Number>
void append_little_endian(Bytes& bytes, Number number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

template <class Number>
std::string_view bytes_of(const std::vector<Number>& numbers) {
    return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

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

/// The files that make Godot import `output` as it was baked, with keys at `rate`.
std::map<Path, Bytes> godot_import_files(const Path& output, double rate);

/// Throws for a name that Godot would take for an order, and import as another kind of node.
void check_godot_name(const std::string& name);

/// The add-on's mend.gd, which the build puts in.
const char* godot_mend_script();

/// Ends a moving mesh with a triangle of no area that spans `culling`, on the root joint. three.js
/// and Babylon.js cull a deformed mesh by its first bounds, and would drop it in close-up. Godot
/// sizes its levels of detail by the rest pose, in which an effect may be hidden.
/// Two corners are the same: three in a row light pixels, and Godot makes a level of them alone.
/// `carrier` is the rest pose, in the space of the mesh, of the node that the root hangs from.
void add_bounds_triangle(Baked& baked, const Affine* carrier = nullptr);

/// Makes a skin's mesh too small to see, and binds its joints so that they play it at full size.
/// Unreal shows the bind pose wherever a clip has no keys for a joint.
void shrink_bind_pose(Baked& baked);

/// The joints on which any vertex has weight.
std::set<std::size_t> weighted_joints(const Mesh& mesh);

// Which clips a copy of a character has, and in which of them each effect plays. The formats only
// write what is decided here.

/// A clip that the character's file lacks, such as a blend, or one from another file.
struct AddedClip {
    HostClip source;
    std::optional<std::size_t>
        replaces; ///< The stored one of its name, which an earlier bake added.

    const std::string& name() const { return source.clip.name; }
};

/// The number of one of the copy's clips. The file's own come first, and then the added ones.
using ClipSlot = std::size_t;

struct Embedding {
    const Scene& scene;
    std::vector<EffectFile> effects;          ///< Each replaces an earlier one of its name.
    std::vector<std::vector<ClipSlot>> slots; ///< For each effect, one for each animation.
    std::vector<AddedClip> added;
    std::string slices; ///< For the summary: where in their takes the slices of a .meta lie.
};

/// An animation or take of a character's file.
struct StoredClip {
    std::string name;
    bool is_added = false;         ///< By an earlier bake.
    std::set<std::string> effects; ///< Those that play in it, and are not only hidden.
};

// By their numbers. Each is in its format's file.
std::vector<StoredClip> stored_clips(const GltfFile& file);
std::vector<StoredClip> stored_clips(const fbx::Document& document);

/// Gives a clip the animation that plays its motion already, or else a name that is free in the
/// copy. `name` is the one that the user asked for, or empty. Throws if no take can hold it.
void place_in_copy(Clip& clip, const std::string& name, const Scene& scene, double tolerance);

/// A clip that is to be added, on the frames that the copy will have. Empty for one that is there
/// already, or has keys of its own. Throws if the format cannot hold `key_rate`.
std::optional<Clip> keyed_for_copy(const Clip& clip, const Scene& scene, const KeyRate& key_rate);

/// An effect with no name only adds its clips.
/// Throws if a clip's name is the user's, or if its motion would change under another effect.
Embedding plan_embedding(std::vector<EffectFile> effects, const Scene& scene);

/// For the end of a summary: the clips that are added. Empty if there is nothing to say.
std::string describe_embedding(const Embedding& embedding);

} // namespace trailbake
