#pragma once

#include "trailbake/core/files.h"
#include "trailbake/core/given_time.h"

#include <array>
#include <optional>
#include <variant>

namespace trailbake {

enum class RopeProfile { ribbon, cross, tube };
enum class RopeJoin { miter, round, bevel };
enum class RopeCap { flat, round, none };
enum class RopeUv { stretch, repeat };
enum class RopePlane { xy, xz, yz };
enum class RopeSolver { physics, ik };

inline Vec3 normal_of(RopePlane plane) {
    return plane == RopePlane::xy   ? Vec3::UnitZ()
           : plane == RopePlane::xz ? Vec3::UnitY()
                                    : Vec3::UnitX();
}

/// The part of a vector that lies in the plane, if there is one.
inline Vec3 flattened(const Vec3& vector, std::optional<RopePlane> plane) {
    return plane ? Vec3(vector - vector.cwiseProduct(normal_of(*plane))) : vector;
}

/// With `--units px`. It is the usual scale of 2D engines.
constexpr double pixels_in_metre = 100;

/// From metres with Y up to pixels with Y down.
inline Affine to_pixels() {
    return Affine(Eigen::Scaling(pixels_in_metre, -pixels_in_metre, pixels_in_metre));
}

/// Points of a centre line, in one frame or in several. Every frame has as many.
struct PointFrames {
    std::vector<double> times; ///< One for each frame; rising, and not negative.
    std::vector<std::vector<Vec3>> frames;
    bool flat = true;                ///< Whether the points were given in 2D. Their z is then 0.
    std::vector<double> widths = {}; ///< Metres, one for each point of a frame; or none.

    bool operator==(const PointFrames&) const = default;
};

/// A bone's name, or a point in world space.
using Place = std::variant<std::string, Vec3>;

/// A capsule between two places, or a sphere if they are one.
struct Collider {
    /// Usually one pair. Names may hold colons, so "a:b:c:0.1" can be read in two ways: the first
    /// pair whose bones exist is the one that is meant.
    std::vector<std::array<Place, 2>> ends;
    double radius = 0;

    bool operator==(const Collider&) const = default;
};

/// A rope hung from bones or fixed points.
struct HangOptions {
    std::optional<Place> from;
    std::optional<Place> to;         ///< Empty for a free end.
    Vec3 from_offset = Vec3::Zero(); ///< Along the bone's axes, in true metres at rest.
    Vec3 to_offset = Vec3::Zero();
    std::variant<double, TimeCurve<double>> length = 0.0; ///< At rest. A curve pays the rope out.
    RopeSolver solver = RopeSolver::physics;
    int links = 48;

    Vec3 gravity{0, -9.81, 0};
    Vec3 wind = Vec3::Zero(); ///< Metres a second.
    double gust = 0;          ///< The share by which the wind varies.
    double damping = 1;       ///< The rate at which the air slows the rope, in 1 / seconds.
    double stiffness = 0;     ///< The share of the length that can about hold itself out.
    /// In which a stiff rope leaves `from`, along the bone's axes. Without one it swivels.
    std::optional<Vec3> direction;
    double end_mass = 0;          ///< At the free end, as a multiple of the rope's mass.
    std::optional<double> ground; ///< The height of a floor.
    std::vector<Collider> spheres;
    std::vector<Collider> capsules;
    bool collides_with_body = false;

    std::optional<Time> release; ///< When the `to` end lets go.
    /// Over how long it comes to rest before a clip ends. By default, only if there are several.
    std::optional<Time> settle;
};

/// Jags across the centre line, for lightning.
struct NoiseOptions {
    double amplitude = 0;          ///< The farthest that a point moves, in metres.
    std::optional<double> spacing; ///< Between jags. By default, half the amplitude.
    int seed = 0;                  ///< Of gusts too.
    std::optional<double> rate;    ///< Hz at which the jags are renewed. Without it they stay.
};

struct RopeOptions {
    // The centre line is one of these three.
    std::optional<std::variant<PointFrames, Path>> points; ///< JSON, CSV, SVG or OBJ.
    std::vector<std::string> chain;                        ///< The first bone and the last.
    HangOptions hang;

    bool in_pixels = false; ///< Whether the job's lengths are given in pixels, with Y down.
    bool closed = false;
    NoiseOptions noise;

    RopeProfile profile = RopeProfile::ribbon;
    double width = 0.05;                   ///< The full width, or a tube's diameter.
    Curve width_curve = constant_curve(1); ///< Multiplies the width, from 0 to 1 along the rope.
    int sides = 8;
    RopeJoin join = RopeJoin::miter;
    std::optional<RopeCap> cap;     ///< By default flat.
    std::optional<RopePlane> plane; ///< Holds the whole centre line. 2D points lie in XY.
    std::optional<Vec3> facing;     ///< With neither this nor a plane, the rope is free in 3D.

    RopeUv uv = RopeUv::stretch;
    std::optional<double> tile_length; ///< By default, what keeps the texture's proportions.
    bool split_tiles = false;          ///< Whether u starts again from 0 at each tile.
    Path texture;
    std::vector<int> region; ///< Of the texture, in pixels: x, y, width and height. Or empty.
    Gradient gradient;       ///< From 0 to 1 along the rope. It multiplies the texture.
    bool unlit = false;

    std::vector<TimeSpan> windows;      ///< When the rope shows. With none, always.
    Path end;                           ///< A file whose meshes ride on the rope's far end.
    Path link;                          ///< A file whose meshes repeat in place of the profile.
    std::optional<double> link_spacing; ///< By default, what makes rings of wire interlock.
};

} // namespace trailbake
