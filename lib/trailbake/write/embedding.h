#pragma once

#include "trailbake/write/formats.h"

// Which clips a copy of a character has, and in which of them each effect plays. The formats only
// write what is decided here.

namespace trailbake {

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
