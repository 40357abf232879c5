#pragma once

#include "trailbake/anim/motion.h"
#include "trailbake/core/fail.h"
#include "trailbake/import/blade.h"
#include "trailbake/import/import.h"
#include "trailbake/import/retarget/retarget.h"
#include "trailbake/rope/line/points.h"

namespace trailbake::test {

/// Does to a file what a bake would, as far as import is concerned. Returns how many steps ended in
/// an Error; any other exception, and any crash, is a fault.
inline int exercise_import(std::string_view bytes) {
    int refusals = 0;
    const auto attempt = [&](const auto& work) {
        try {
            work();
        } catch (const Error&) {
            ++refusals;
        }
    };
    Scene scene;
    for (const char* name : {"none/a.fbx", "none/a.glb", "none/a.bvh", "none/a.dae"}) {
        attempt([&] { scene = read_scene(Bytes(bytes), name); });
    }
    attempt([&] { read_svg_line(std::string(bytes), "", 0.25); });
    attempt([&] { read_obj_line(std::string(bytes), ""); });
    refusals -= 5; // Even a sound file is refused by five of these six readers.

    // A few of each keep a run short, and the last nodes have the most ancestors.
    constexpr int few = 3;
    scene.clips.resize(std::min<std::size_t>(scene.clips.size(), few));
    std::vector<Clip> clips = scene.clips;
    if (!clips.empty()) {
        attempt([&] { clips.push_back(retarget_clips(scene, scene, true).front()); });
    }
    const auto nodes = static_cast<int>(scene.rig.nodes.size());
    for (int node = std::max(nodes - few, 0); node < nodes; ++node) {
        for (const Clip& clip : clips) {
            attempt([&] {
                const Motion motion = make_motion(scene.rig, clip, {node});
                for (const double share : {0.0, 0.1, 0.37, 0.8, 1.0}) {
                    motion.at(clip.duration * share);
                }
            });
        }
        if (scene.gltf && scene.rig.nodes[node].has_mesh) {
            attempt([&] { find_blade(scene, fmt::format("#{}", scene.rig.nodes[node].number)); });
        }
    }
    return refusals;
}

} // namespace trailbake::test
