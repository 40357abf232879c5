#include "trailbake/playback/morph.h"

namespace trailbake {
namespace {

/// glTF keys every target's weight in every frame, so a file grows with the square of this.
constexpr std::size_t most_targets = 4096;

std::vector<Vec3> offsets_from(const std::vector<Vec3>& base, const std::vector<Vec3>& pose) {
    std::vector<Vec3> offsets(pose.size());
    for (std::size_t vertex = 0; vertex < pose.size(); ++vertex) {
        offsets[vertex] = narrow(pose[vertex] - base[vertex]);
    }
    return offsets;
}

} // namespace

std::size_t frame_budget(const PlaybackOptions& options, double duration) {
    constexpr double lowest_default_rate = 60;
    const auto by_length = static_cast<int>(std::ceil(duration * lowest_default_rate));
    return static_cast<std::size_t>(
        options.max_targets.value_or(std::max(portable_targets, by_length)));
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
    if (baked.targets.size() == most_targets) {
        fail("the file needs more than the limit of {} morph targets. Use --max-targets, --range, "
             "{{clip}} in the output's name, or --playback skinned",
             most_targets);
    }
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
