#include "trailbake/playback/morph.h"

namespace trailbake {
namespace {

std::vector<Vec3> offsets_from(const std::vector<Vec3>& base, const std::vector<Vec3>& pose) {
    return tabulate(pose.size(),
                    [&](std::size_t vertex) { return narrow(pose[vertex] - base[vertex]); });
}

} // namespace

void check_frame_count(std::size_t needed, std::size_t budget) {
    if (needed > budget) {
        fail("it needs at least {} morph targets, and its share of the mesh's is {}. Raise "
             "--max-targets, put {{clip}} in the output's name, or use --playback skinned",
             needed, budget);
    }
}

Box morph_bounds(const Baked& baked) {
    Box box;
    for (const MorphTarget& target : baked.targets) {
        for (std::size_t vertex = 0; vertex < target.positions.size(); ++vertex) {
            box.extend(baked.mesh.positions[vertex] + target.positions[vertex]);
        }
    }
    return box;
}

void add_frame(Baked& baked, double time, const std::vector<Vec3>& positions,
               const std::vector<Vec3>& normals) {
    check_vertex_count(static_cast<double>((baked.targets.size() + 1) * positions.size()));
    Animation& animation = baked.animations.back();
    if (animation.frame_times.empty()) {
        animation.first_target = baked.targets.size();
    }
    animation.frame_times.push_back(narrow(time));
    baked.targets.push_back(
        {offsets_from(baked.mesh.positions, positions), offsets_from(baked.mesh.normals, normals)});
}

} // namespace trailbake
