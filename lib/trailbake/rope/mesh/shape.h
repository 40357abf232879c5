#pragma once

#include "trailbake/curve/frames.h"
#include "trailbake/mesh/material.h"
#include "trailbake/mesh/mesh.h"
#include "trailbake/rope/line/strand.h"

namespace trailbake::rope {

/// Paints the look, or reads the user's texture, which is embedded as it is.
Material rope_material(const RopeOptions& options, const MaterialOptions& chosen);

/// Linear, at a share of the length. White where the material holds the colour.
Vec4 vertex_color(const RopeOptions& options, double share);

/// The rigid meshes of --end and --link, in a row's frame: +Y runs along the rope. Each has every
/// attribute that a rope has, with its materials' colours in its vertices, or is empty.
struct Pieces {
    Mesh end;
    Mesh link; ///< It joins the origin to (0, link_spacing, 0).
    double link_spacing = 0;
};

Pieces read_pieces(const RopeOptions& options);

/// The settings that turn a pose into a mesh.
struct Shape {
    const RopeOptions& options;
    SmoothOptions smooth;
    double texture_aspect = 1; ///< Width over height.
    double twist_length = 0;   ///< For face_toward, in metres. The width is used if that is more.
    Pieces pieces = {};

    /// Whether the options leave it to the tolerance to say where rings go.
    bool divides_by_tolerance() const { return !smooth.subdivisions && !smooth.segment_length; }
};

/// The spline cut into straight pieces. A closed rope's path ends where it starts.
struct Polyline {
    std::vector<double> parameters;
    std::vector<Vec3> points;
    std::vector<double> alongs; ///< Metres from the start.
};

Spline spline_through(const Pose& pose, const Shape& shape);

/// Half the width, at a share of the length.
double radius_at(const RopeOptions& options, double share);
double largest_radius(const RopeOptions& options);

/// The farthest that the centre line or an edge strays from the path. A chord and the curve that it
/// spans have the same ends, so this bounds the distance both ways.
double distance_from_spline(const Polyline& path, const Spline& spline, const Shape& shape);

/// Leaves out each point that coincides with the one before it.
Polyline make_polyline(const Spline& spline, std::span<const double> parameters);

/// As the options ask, or so that the centre line and both edges hold the tolerance.
Polyline divide_path(const Spline& spline, const Shape& shape);

/// Adds a point at each of `alongs` that has none. Shape and length stay as they are.
Polyline cut_at(const Polyline& path, std::vector<double> alongs);

/// Where a ring is needed to show the width curve and the gradient.
std::vector<double> style_cuts(const RopeOptions& options, double length);

/// Sets the normals, given places, tangents and distances.
void orient(std::span<Station> stations, const Pose& pose, const Shape& shape);

} // namespace trailbake::rope
