#include "trailbake/rope/handles.h"

#include "trailbake/rope/bend.h"

namespace trailbake::rope {
namespace {

constexpr double bound_share = 0.5; ///< Of the rope's length: see the header.

/// The same for a line with corners, which must hardly bow.
constexpr double bound_share_with_corners = 0.05;

/// Hz: how often a number of handles is tried against the true rope.
constexpr double trial_rate = 60;

struct Trial {
    const Strand* strand = nullptr;
    double time = 0;
};

bool follows_pose(const Pose& pose, const std::vector<double>& parameters, const Shape& shape,
                  bool pinned) {
    // The other half of the tolerance is for the keys.
    const double allowed = shape.smooth.tolerance / 2;
    // Of half the turn between two handles: a ring between them keeps this share of its width.
    constexpr double least_cosine = 0.98;
    const Spline spline = spline_through(pose, shape);
    const std::vector<Transform> frames = bent_frames(pose, parameters, shape, true, pinned);
    for (std::size_t handle = 1; handle < frames.size(); ++handle) {
        const Transform& from = frames[handle - 1];
        const Transform& to = frames[handle];
        const Vec3 chord = to.translation - from.translation;
        const Vec3 bow =
            (from.rotation * Vec3::UnitY() - to.rotation * Vec3::UnitY()) * chord.norm() / 8;
        const Vec3 miss = from.translation + chord / 2 + bow -
                          point_at(spline, (parameters[handle - 1] + parameters[handle]) / 2);
        // A miss along the line shows only as texture that slips, as when a rope is paid out.
        const Vec3 seen = shape.options.hang.from ? miss : miss.cross(unit_or(chord, Vec3::Zero()));
        if (seen.norm() > allowed || std::abs(from.rotation.dot(to.rotation)) < least_cosine) {
            return false;
        }
    }
    return true;
}

Handles handles_at(const Rows& rows, std::vector<double> parameters) {
    Handles handles{.parameters = std::move(parameters)};
    for (const double parameter : handles.parameters) {
        const KeyPosition place = locate(rows.parameters, parameter);
        handles.alongs.push_back(
            mix(rows.alongs[place.index], rows.alongs[place.next], place.fraction));
    }
    handles.blended = handles.parameters != rows.parameters;
    return handles;
}

} // namespace

Handles choose_handles(const Rows& rows, std::span<const double> needs, const CentreLines& lines,
                       std::size_t least, std::size_t most) {
    const Shape& shape = rows.shape;
    const bool cornered = spline_kind(shape.smooth) == SplineKind::none;
    const std::size_t count_of_rows = rows.parameters.size();
    // With a handle for each row the skin is exact, and more would bend it where it has no ring.
    const bool may_match_rows = count_of_rows >= least && count_of_rows <= most;
    if (!shape.options.link.empty() || (cornered && may_match_rows)) {
        return handles_at(rows, rows.parameters);
    }
    most = may_match_rows ? count_of_rows : most;
    // A simulated rope may bend anywhere, and its points are not the user's.
    const bool simulated = shape.options.hang.from && !cornered;
    const std::vector<double> even(needs.size(), 1);
    const auto spread = [&](std::size_t count) {
        return spread_pieces(simulated ? std::span(even) : needs, count - 1);
    };
    std::vector<Trial> trials;
    for (const Strand& strand : lines.strands) {
        for (const double time : sample_times(strand, trial_rate)) {
            trials.push_back({&strand, time});
        }
    }
    std::size_t count = std::clamp(simulated ? 0 : needs.size() + 1, least, most);
    for (; count < most && !cornered; count = std::min(count + count / 8 + 1, most)) {
        const std::vector<double> parameters = spread(count);
        const auto failed = std::ranges::find_if_not(trials, [&](const Trial& trial) {
            return follows_pose(trial.strand->at(trial.time), parameters, shape, lines.pinned);
        });
        if (failed == trials.end()) {
            break;
        }
        std::rotate(trials.begin(), failed, trials.end()); // It is the likeliest to fail again.
    }
    return handles_at(rows, may_match_rows && count == most ? rows.parameters : spread(count));
}

std::vector<Transform> handle_frames(const Handles& handles, const Shape& shape,
                                     const Strand& strand, double time, bool pinned) {
    std::vector<Transform> frames =
        bent_frames(strand.at(time), handles.parameters, shape, handles.blended, pinned);
    shrink_frames(frames, shown_size(strand, time));
    return frames;
}

std::vector<Transform> bind_frames(const Handles& handles, const Shape& shape,
                                   std::span<const double> alongs) {
    const double share = !handles.blended                                ? 1
                         : spline_kind(shape.smooth) == SplineKind::none ? bound_share_with_corners
                                                                         : bound_share;
    double gap = 0;
    for (std::size_t handle = 1; handle < handles.alongs.size(); ++handle) {
        gap = std::max(gap, share * (handles.alongs[handle] - handles.alongs[handle - 1]));
    }
    // An optimiser would simplify the rows of a straight mesh away. So it is bound on an arc, too
    // gentle to bow a straight rope by an eighth of the tolerance, or to fold.
    constexpr double whole_turn = 2; // Radians.
    const double curvature =
        std::min({shape.smooth.tolerance / (gap * gap), 0.1 / largest_radius(shape.options),
                  whole_turn / (share * handles.alongs.back())});
    std::vector<Transform> frames;
    frames.reserve(alongs.size());
    for (const double along : alongs) {
        const double angle = curvature * share * along;
        frames.push_back({Vec3(std::cos(angle) - 1, std::sin(angle), 0) / curvature,
                          Quat(Eigen::AngleAxisd(angle, Vec3::UnitZ()))});
    }
    return frames;
}

} // namespace trailbake::rope
