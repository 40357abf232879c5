#include "trailbake/rope/flipbook.h"

#include "trailbake/playback/morph.h"

namespace trailbake::rope {
namespace {

/// Four points around each row. Where they are, all of the row's vertices are.
Pose row_outline(const Rows& rows, const Pose& pose) {
    const double radius = largest_radius(rows.shape.options);
    Pose outline;
    outline.points.reserve(4 * rows.alongs.size());
    for (const Transform& frame : row_frames(rows, pose)) {
        const Affine matrix = to_matrix(frame);
        for (const int axis : {0, 2}) {
            outline.points.emplace_back(frame.translation + matrix.linear().col(axis) * radius);
            outline.points.emplace_back(frame.translation - matrix.linear().col(axis) * radius);
        }
    }
    return outline;
}

PoseKeys choose_rope_frames(const Rows& rows, const Strand& strand, std::size_t budget) {
    // A ring that turns between two frames shrinks, and must keep most of its width.
    constexpr double width_share = 0.04;
    const SmoothOptions& smooth = rows.shape.smooth;
    const double tolerance =
        std::min(smooth.tolerance, largest_radius(rows.shape.options) * width_share);
    const auto at = [&](double time) { return row_outline(rows, strand.at(time)); };
    PoseKeys frames;
    for (const std::vector<Break>& window : key_windows(strand, smooth.rate)) {
        const PoseKeys keys = fit_keys(window, at, tolerance);
        frames.insert(frames.end(), keys.begin() + (frames.empty() ? 0 : 1), keys.end());
        check_vertex_count(static_cast<double>(frames.size() * rows.alongs.size()));
    }
    return frames.size() > budget ? choose_frames(frames, tolerance, budget, LinearError{})
                                  : frames;
}

std::vector<Vec3> posed_normals(const Rows& rows, std::span<const Transform> frames) {
    std::vector<Vec3> normals = rows.mesh.normals;
    for (std::size_t vertex = 0; vertex < normals.size(); ++vertex) {
        const std::size_t row = rows.row_of_vertex[vertex];
        normals[vertex] =
            frames[row].rotation * (rows.bind[row].rotation.conjugate() * normals[vertex]);
    }
    return normals;
}

} // namespace

Baked morph_rope(const Rows& rows, std::span<const Strand> strands,
                 const PlaybackOptions& playback) {
    Baked baked{Playback::morph, rows.mesh};
    for (const Strand& strand : strands) {
        baked.animations.push_back({.name = strand.name, .duration = strand.duration});
        for (const Probe<Pose>& frame : choose_rope_frames(
                 rows, strand, frame_budget(playback, 1 / static_cast<double>(strands.size())))) {
            const std::vector<Transform> frames = row_frames(rows, strand.at(frame.time));
            add_frame(baked, frame.time, posed_vertices(rows, frames), posed_normals(rows, frames));
        }
    }
    return baked;
}

} // namespace trailbake::rope
