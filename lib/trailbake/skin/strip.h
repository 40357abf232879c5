#pragma once

#include "trailbake/anim/motion.h"
#include "trailbake/playback/baked.h"

// What a moving effect says of itself: rows of vertices, and where they belong at any moment.
// This module does the rest.
//
//   StripSet -> fit_skin -> measure_strips -> the gate     as a skin, on frames or thinned
//            -> to_morph -> measure_strips -> the gate     as morph targets
//
// A row has a place, from 0 at the head, which is tied to a bone, to 1 at the tail. A trail's rows
// lie along their frames' Y, and come and go. A rope is a Rod: its Y is its tangent, and it stays.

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

/// Draws a rod toward its first frame.
inline void scale_about_head(std::span<Frame> frames, double size) {
    for (std::size_t index = 0; size != 1 && index < frames.size(); ++index) {
        Frame& frame = frames[index];
        frame = {mix(frames[0].origin, frame.origin, size), frame.up * size, frame.side * size};
    }
}

/// The joint with the frame's axes that stands `height` up its Y.
inline Transform to_joint(const Frame& frame, double height) {
    const double size = frame.up.norm();
    return {frame.origin + frame.up * height, rotation_from_axes(frame.up, frame.side.normalized()),
            Vec3(frame.girth, 1, frame.girth) * size};
}

struct StripMesh {
    Mesh mesh;                  ///< In a pose that no optimiser can simplify.
    std::vector<double> places; ///< Of each row. They rise.
    std::vector<std::size_t> row_of_vertex;
    std::vector<Vec3> offsets; ///< Of each vertex, in the frame of its row.
    /// The lines that bound it, each with a vertex in each row. A trail's lie in their frames' XY,
    /// and the first is the one that the eye follows. A rod's lie evenly around its axis.
    std::vector<std::vector<std::uint32_t>> rails;
    std::vector<std::uint32_t> tips; ///< The extremes of a rigid piece on the last row.
    /// Takes a position of the mesh to its offset, for the rows near a place.
    std::function<Affine(double place)> to_offset;

    std::size_t rows() const { return places.size(); }
    Vec2 rail_offset(std::size_t row, std::size_t rail) const {
        return offsets[rails[rail][row]].head<2>();
    }
};

/// Frames from head to tail, so close that straight lines between them are the truth.
struct Outline {
    std::vector<Frame> frames;
    /// The mesh must reach this many of them. A tail that is moving may end among the rest.
    std::size_t covered = 0;
};

/// What a rod does at one time, besides bending.
struct RodState {
    double size = 1;        ///< Below 1 it is drawn back toward its head, and hides there.
    double flight = 1;      ///< The share of the way to its bone that the tail has come.
    bool has_landed = true; ///< Whether that is all of it, on the keys at both sides too.
    double length = 0;      ///< Metres that it should have. 0 if that is the outline's.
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
    double tail_tied_until = -1; ///< Only a rod's tail is ever tied.
    std::function<RodState(double time)> state = nullptr;

    Frame head_at(double time) const { return frames(time, std::array{0.0}).front(); }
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

/// A strip of rigid rows, which keeps its length. It has one strip in each clip, from end to end.
struct Rod {
    /// With none, it is a cubic spline of as many as the budget allows. Otherwise it has this many
    /// deformers, and is straight from each to the next.
    std::size_t corners = 0;
    /// Whether each deformer hangs from the one before. Between keys it then turns, and does not
    /// cut across its swing.
    bool is_chained = false;
    bool turns_with_bone = false; ///< Otherwise the bone carries it, and its turns are undone.
    std::optional<int> tail_bone; ///< no_node is the space of the frames.
    double bound_length = 0;      ///< Of its mesh, in metres.
    double radius = 0;
    double tip_reach = 0; ///< From the last row to the farthest of `tips`.
    double goal = 0;      ///< The share of its size within which it needs no more joints.
    double slack = 0;     ///< The share within which its keys are left on the truth.
    double rest_time = 0; ///< When it is whole, in the first clip.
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
    std::optional<Rod> rod;
};

/// Whether its spline has the degree 1.
inline bool is_linear(const StripSet& set) {
    return set.rod && set.rod->corners > 0;
}

inline const Vec3& pivot_of(const StripSet& set, std::size_t deformer) {
    return deformer == 0 ? set.head_pivot : set.pivot;
}

/// Its first matrix is that of the effect's parent: the bone if it is embedded on one, and
/// otherwise the identity. It has the corners and steps of the bones at both ends.
Motion parent_motion(const StripSet& set, const StripClip& clip);

/// Each frame up to `end`, and both sides of each of `steps`. With no `rate`, keys need not lie on
/// frames: they are 240 or more a second, and on each of `marks`.
std::vector<double> key_times(double end, std::optional<double> rate, double frame_rate,
                              std::vector<double> marks, std::span<const double> steps);

/// The mesh when its rows have these frames.
Mesh posed_mesh(const StripMesh& strip, std::span<const Frame> frames);

/// A copy of the mesh for each lane.
Mesh mesh_of_lanes(const Mesh& lane, std::size_t lanes);

/// `count` places from 0 to 1.
std::vector<double> even_places(std::size_t count);

} // namespace trailbake
