#include "trailbake/core/hot.h"
#include "trailbake/skin/fit.h"

namespace trailbake {
namespace {

Mat3 unit_axes(const Frame& frame) {
    const Vec3 side = frame.side.normalized();
    const Vec3 up = frame.up.normalized();
    return (Mat3() << side, up, side.cross(up)).finished();
}

} // namespace

TRAILBAKE_HOT std::vector<FittedKey> to_chain(std::span<const FittedKey> keys, std::size_t count,
                                              std::size_t end) {
    std::vector<FittedKey> local(keys.begin(), keys.end());
    for (std::size_t first = 0; first < keys.size(); first += count) {
        for (std::size_t index = first + first_chained; index < first + end; ++index) {
            const Quat back = keys[index - 1].rotation.conjugate();
            local[index].centre = back * (keys[index].centre - keys[index - 1].centre);
            local[index].rotation = back * keys[index].rotation;
        }
    }
    return local;
}

TRAILBAKE_HOT void slopes_from_chain(std::span<const FittedKey> keys, std::size_t count,
                                     std::size_t end, Eigen::VectorXd& slopes) {
    for (std::size_t first = 0; first < keys.size(); first += count) {
        for (std::size_t index = first + first_chained; index < first + end; ++index) {
            const FittedKey& parent = keys[index - 1];
            const Eigen::Index own = freedoms * static_cast<Eigen::Index>(index);
            const Vec3 force = parent.rotation * slopes.segment<3>(own);
            const Vec3 torque = parent.rotation * slopes.segment<3>(own + 3);
            slopes.segment<6>(own) << force, torque;
            // When only the parent moves, its child's key takes that move out again.
            slopes.segment<3>(own - freedoms) -= force;
            slopes.segment<3>(own - freedoms + 3) -=
                torque + (keys[index].centre - parent.centre).cross(force);
        }
    }
}

TRAILBAKE_HOT void pose_chain(std::span<Frame> frames) {
    for (std::size_t index = first_chained; index < frames.size(); ++index) {
        const Mat3 axes = unit_axes(frames[index - 1]);
        Frame& frame = frames[index];
        frame = {frames[index - 1].origin + axes * frame.origin, axes * frame.up,
                 axes * frame.side};
    }
}

TRAILBAKE_HOT void chain_slopes(std::span<const Frame> frames, std::span<Frame> slopes,
                                std::span<Vec3> torques) {
    Vec3 torque = Vec3::Zero();
    for (std::size_t index = frames.size(); index-- > first_chained;) {
        const Frame& frame = frames[index];
        const Mat3 back = unit_axes(frames[index - 1]).transpose();
        Frame& slope = slopes[index];
        torques[index] = back * torque;
        torque += frame.up.cross(slope.up) + frame.side.cross(slope.side) +
                  (frame.origin - frames[index - 1].origin).cross(slope.origin);
        slopes[index - 1].origin += slope.origin;
        slope = {back * slope.origin, back * slope.up, back * slope.side};
    }
    torques[first_chained - 1] = torque;
}

} // namespace trailbake
