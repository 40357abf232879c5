#pragma once

#include "trailbake/core/error.h"
#include "trailbake/import/fbx/document.h"
#include "trailbake/import/import.h"
#include "trailbake/review/played.h"
#include "trailbake/write/formats.h"

#include <nlohmann/json.hpp>

namespace trailbake::test {

/// Embeds a triangle on the last node of an FBX character, in its first take and in a new one, and
/// then replaces it in the copy.
inline void exercise_fbx_copy(Scene scene) {
    constexpr double longest_clip = 0.1; // Seconds, to keep a run short.
    std::vector<Clip> clips(2, scene.clips.empty() ? rest_clip("rest") : scene.clips.front());
    clips.back().name += " again";
    clips.back().animation.reset();
    Baked baked{Playback::skinned};
    baked.mesh.positions = {Vec3::Zero(), Vec3::UnitX(), Vec3::UnitY()};
    baked.mesh.influences.resize(3);
    baked.mesh.indices = {0, 1, 2};
    baked.culling = {Vec3::Zero(), Vec3::Ones()};
    baked.joints.resize(1);
    baked.parent = static_cast<int>(scene.rig.nodes.size()) - 1;
    std::vector<HostClip> played;
    for (Clip& clip : clips) {
        clip.duration = std::min(clip.duration, longest_clip);
        baked.animations.push_back({clip.name, clip.duration, {Transform()}, {JointTrack{{0}}}});
        played.push_back({clip});
    }
    for (int round = 0; round < 2; ++round) {
        const Bytes copy =
            embed_in_fbx(plan_embedding({{baked, {}, "trail", Json::object(), played}}, scene));
        scene.fbx = fbx::read_document(copy);
    }
}

/// Copies a file as --embed would, and reads its meshes as a preview would. Returns how many of the
/// two ended in an Error.
inline int exercise_fbx(std::string_view bytes) {
    const Path path = "none/a.fbx";
    int refusals = 0;
    for (const bool copies : {true, false}) {
        try {
            if (copies) {
                exercise_fbx_copy(read_fbx_scene(Bytes(bytes), path));
            } else {
                read_played_file(bytes, path);
            }
        } catch (const Error&) {
            ++refusals;
        }
    }
    return refusals;
}

} // namespace trailbake::test
