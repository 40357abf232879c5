#include "trailbake/skin/strip.h"

#include "trailbake/curve/fit.h"

namespace trailbake {

Motion parent_motion(const StripSet& set, const StripClip& clip) {
    std::vector<int> bones{set.bone, set.rod ? set.rod->tail_bone.value_or(no_node) : no_node};
    std::erase(bones, no_node);
    Motion motion = make_motion(set.rig, *clip.clip, bones, set.space);
    if (set.bone == no_node || !set.embedded) {
        motion.at = [](double) { return std::vector{Affine::Identity()}; };
    } else if (set.rod) {
        // A rod shrinks with its bone, and is keyed as if that stopped where it is hidden.
        motion.at = [at = motion.at,
                     least = Vec3(rest_scale(set.rig, set.bone) * hidden_scale)](double time) {
            std::vector<Affine> pose = at(time);
            pose[0].scale(least.cwiseQuotient(axis_lengths(pose[0])).cwiseMax(1));
            return pose;
        };
    }
    return motion;
}

std::vector<double> key_times(double end, std::optional<double> rate, double frame_rate,
                              std::vector<double> marks, std::span<const double> steps) {
    constexpr double dense_rate = 240;
    std::vector<double> times =
        time_grid({0, end}, rate.value_or(frame_rate * std::ceil(dense_rate / frame_rate)));
    if (rate) {
        marks.clear();
    }
    for (const double step : steps) {
        append(marks, {step - step_margin, step, step + step_margin});
    }
    return mapped(make_breaks({0, end}, std::move(marks), std::move(times)), &Break::time);
}

Mesh posed_mesh(const StripMesh& strip, std::span<const Frame> frames) {
    std::vector<Affine> matrices;
    std::vector<Mat3> turns;
    for (std::size_t row = 0; row < frames.size(); ++row) {
        const Transform joint = to_joint(frames[row], 0);
        matrices.push_back(to_matrix(joint));
        turns.emplace_back(joint.rotation * strip.to_offset(strip.places[row]).linear());
    }
    Mesh mesh = strip.mesh;
    for (std::size_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
        const std::size_t row = strip.row_of_vertex[vertex];
        mesh.positions[vertex] = matrices[row] * strip.offsets[vertex];
        if (!mesh.normals.empty()) {
            mesh.normals[vertex] = turns[row] * mesh.normals[vertex];
            mesh.tangents[vertex].head<3>() = turns[row] * mesh.tangents[vertex].head<3>();
        }
    }
    return mesh;
}

Mesh mesh_of_lanes(const Mesh& lane, std::size_t lanes) {
    Mesh mesh;
    for (std::size_t copy = 0; copy < lanes; ++copy) {
        append_mesh(mesh, lane);
    }
    return mesh;
}

std::vector<double> even_places(std::size_t count) {
    return tabulate(static_cast<double>(count),
                    [&](double index) { return index / static_cast<double>(count - 1); });
}

} // namespace trailbake
