#pragma once

#include "trailbake/anim/motion.h"
#include "trailbake/playback/baked.h"

// What a moving effect says of itself: rows of vertices, and where they belong at any moment.
// This module does the rest.
//
//   StripSet -> fit_skin -> measure_strips -> the gate     as a skin, on frames or thinned
//            -> to_morph -> measure_strips -> the gate     as morph targets
//
// A row has a place, from 0 at the head, which is tied to a bone, to 1 at the tail.

namespace trailbake {

/// The axes of a row, in metres. Its vertices have offsets along them.
struct Frame {
    Vec3 origin = Vec3::Zero();
    Vec3 up = Vec3::Zero();   ///< Y.
    Vec3 side = Vec3::Zero(); ///< X: square to Y, and as long.
    double girth = 1;         ///< Scales X and Z for the vertices that are on no rail.
};

inline Vec3 point_in(const Frame& frame, const Vec2& offset) {
    return frame.origin + frame.up * offset.y() + frame.side * offset.x();
}

inline Frame transformed(const Affine& matrix, const Frame& frame) {
    return {matrix * frame.origin, matrix.linear() * frame.up, matrix.linear() * frame.side,
            frame.girth};
}

/// The joint with the frame's axes that stands `height` up its Y.
inline Transform to_joint(const Frame& frame, double height) {
    const double size = frame.up.norm();
    return {frame.origin + frame.up * height, rotation_from_axes(frame.up, frame.side.normalized()),
            Vec3(frame.girth, 1, frame.girth) * size};
}

struct StripMesh {
    /// Rows of `columns` vertices at even places, in a pose that no optimiser can simplify.
    Mesh mesh;
    std::size_t columns = 0;
    std::vector<Vec3> offsets; ///< Of each vertex, in the frame of its row.
    /// The columns that bound it, which are fitted and measured. They lie in their frames' XY, and
    /// the first is the one that the eye follows.
    std::vector<std::size_t> rails;
    /// Takes a position of the mesh to its offset, for the rows near a place.
    std::function<Affine(double place)> to_offset;

    std::size_t rows() const { return offsets.size() / columns; }
    Vec2 rail_offset(std::size_t row, std::size_t rail) const {
        return offsets[row * columns + rail].head<2>();
    }
};

/// Frames from head to tail, so close that straight lines between them are the truth.
struct Outline {
    std::vector<Frame> frames;
    /// The mesh must reach this many of them. A tail that is moving may end among the rest.
    std::size_t covered = 0;
};

/// One showing of the mesh. Unless the animation starts or ends within it, it opens with all its
/// rows in one frame, and closes with no size.
struct Strip {
    /// Strips that show at once are in different lanes, each with its own copy of the mesh. Two in
    /// one lane have a key between them.
    std::size_t lane = 0;
    Span shown;            ///< From one key to another.
    double tied_until = 0; ///< The key at which the head lets go of the bone.
    /// The frames at some places, which rise.
    std::function<std::vector<Frame>(double time, std::span<const double> places)> frames;
    std::function<Outline(double time)> outline;
};

struct StripClip {
    const Clip* clip = nullptr;
    std::vector<double> keys;  ///< From 0 to the end of the animation.
    double rate = 0;           ///< As in Animation.
    std::vector<Strip> strips; ///< In the order that they open.
    double size = 0;           ///< Metres. Errors are judged against it.

    /// The index of the key at this time, or of the nearer end.
    std::size_t key_at(double time) const { return locate(keys, time + 1e-9).index; }
};

/// All the clips of one effect, which share a mesh and a skin.
struct StripSet {
    const Rig& rig;
    int bone = no_node;  ///< That heads are tied to.
    int space = no_node; ///< Of the frames.
    bool embedded = false;
    bool thins_keys = false; ///< Whether keys are dense, and only those that are needed stay.
    /// Whether an arm also gets the keys that the character has between frames. It is then exact as
    /// written, and an engine that resamples changes both alike.
    bool copies_all_keys = false;
    /// The offset in its frame at which a joint stands. Between two keys a joint moves straight and
    /// turns evenly, so a pivot near the centre of a swing carries its rows along an arc. Frames
    /// that have a girth need one on their Y.
    Vec3 pivot = Vec3::Zero();
    Vec3 head_pivot = Vec3::Zero();                   ///< A point that is fixed on the bone.
    std::function<StripMesh(std::size_t spans)> mesh; ///< For a spline of so many spans.
    std::vector<StripClip> clips;
    std::size_t lanes = 1;
};

inline const Vec3& pivot_of(const StripSet& set, std::size_t deformer) {
    return deformer == 0 ? set.head_pivot : set.pivot;
}

/// A copy of the mesh for each lane.
Mesh mesh_of_lanes(const Mesh& lane, std::size_t lanes);

/// `count` places from 0 to 1.
std::vector<double> even_places(std::size_t count);

} // namespace trailbake
