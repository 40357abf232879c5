#include "trailbake/rope/flipbook.h"

#include "trailbake/playback/morph.h"
#include "trailbake/rope/handles.h"

namespace trailbake::rope {
namespace {

std::vector<Transform> row_frames(const Rows& rows, const CentreLines& lines, const Strand& strand,
                                  double time) {
    return handle_frames({rows.parameters}, rows.shape, strand, time, lines.pinned);
}

/// Four points around each row, in metres in the space of the keys. Where they are, all of the
/// row's vertices are.
Pose row_outline(const Rows& rows, const CentreLines& lines, const Strand& strand, double time) {
    const double radius = largest_radius(rows.shape.options);
    const Affine to_keys = inverse_at(strand.placement(time), time).prescale(lines.unit);
    Pose outline;
    outline.points.reserve(4 * rows.alongs.size());
    for (const Transform& frame : row_frames(rows, lines, strand, time)) {
        const Affine matrix = to_keys * to_matrix(frame);
        for (const int axis : {0, 2}) {
            outline.points.emplace_back(matrix.translation() + matrix.linear().col(axis) * radius);
            outline.points.emplace_back(matrix.translation() - matrix.linear().col(axis) * radius);
        }
    }
    return outline;
}

PoseKeys choose_rope_frames(const Rows& rows, const CentreLines& lines, const Strand& strand,
                            std::size_t budget) {
    // A ring that turns between two frames shrinks, and must keep most of its width.
    constexpr double width_share = 0.04;
    // Each window keeps this many times its share of the budget, which bounds the memory.
    constexpr double spare = 8;
    const SmoothOptions& smooth = rows.shape.smooth;
    const double tolerance =
        std::min(smooth.tolerance, largest_radius(rows.shape.options) * width_share);
    const auto at = [&](double time) { return row_outline(rows, lines, strand, time); };
    const auto each_second = static_cast<std::size_t>(spare * static_cast<double>(budget) /
                                                      std::max(strand.duration, 1.0));
    PoseKeys frames;
    for (const std::vector<Break>& window : key_windows(strand, smooth.rate)) {
        const PoseKeys keys = choose_frames(probe(window, at, tolerance), tolerance,
                                            window.size() + each_second, LinearError{});
        frames.insert(frames.end(), keys.begin() + (frames.empty() ? 0 : 1), keys.end());
    }
    return frames.size() > budget ? choose_frames(frames, tolerance, budget, LinearError{})
                                  : frames;
}

/// In the units of the node that it hangs from.
Mesh mesh_at(const Rows& rows, const CentreLines& lines, const Strand& strand, double time) {
    return transformed(inverse_at(strand.placement(time), time),
                       posed_mesh(rows, row_frames(rows, lines, strand, time)));
}

} // namespace

Baked morph_rope(const Rows& rows, const CentreLines& lines, std::size_t max_targets) {
    constexpr std::size_t least_frames = 2;
    std::size_t clips_left = lines.strands.size();
    if (max_targets < least_frames * clips_left) {
        fail("--max-targets {}: {} clips need {} or more. Raise it, or use --playback skinned",
             max_targets, clips_left, least_frames * clips_left);
    }
    double seconds_left = 0;
    for (const Strand& strand : lines.strands) {
        seconds_left += strand.duration;
    }
    // Importers drop or simplify the triangles of a mesh that is hidden or wound in at its base.
    const Strand& first = lines.strands[0];
    Baked baked{Playback::morph, mesh_at(rows, lines, first, fullest_time(first))};
    for (const Strand& strand : lines.strands) {
        const std::size_t to_share = max_targets - baked.targets.size() - least_frames * clips_left;
        const double share = seconds_left > 0 ? saturate(strand.duration / seconds_left) : 0;
        const auto extra =
            static_cast<std::size_t>(std::round(static_cast<double>(to_share) * share));
        // The last pose is held until a whole frame, if there is a target for that.
        const bool holds = extra > 0 && played_duration(strand) > strand.duration;
        baked.animations.push_back(
            {.name = strand.name, .duration = holds ? played_duration(strand) : strand.duration});
        Mesh mesh;
        for (const Probe<Pose>& frame :
             choose_rope_frames(rows, lines, strand, least_frames + extra - (holds ? 1 : 0))) {
            mesh = mesh_at(rows, lines, strand, frame.time);
            add_frame(baked, frame.time, mesh.positions, mesh.normals);
        }
        if (holds) {
            add_frame(baked, played_duration(strand), mesh.positions, mesh.normals);
        }
        seconds_left -= strand.duration;
        --clips_left;
    }
    return baked;
}

} // namespace trailbake::rope
