#pragma once

#include "trailbake/review/played.h"

namespace trailbake {

struct PreviewOptions {
    std::vector<std::string> clips; ///< Names or globs. Default: those that were baked.
    std::vector<double> times;      ///< Seconds, for each clip. Default: where the effect shows.
    std::optional<std::array<int, 2>> size; ///< Pixels of the whole picture.
    std::optional<Vec3> view;               ///< From the subject toward the viewer. Not zero.
    bool wireframe = false;
    std::optional<Color> background;
    std::optional<double> speed; ///< Of an animation, against real time.
};

struct PosedPart {
    const Primitive* part = nullptr;
    Deformation deformation;
    std::vector<Vec3> positions;
    bool mirrored = false; ///< Whether its node turns its triangles inside out.
    /// Whether the picture is about it: an effect, or any part of a file that has no effect.
    bool subject = false;
    bool plays = false;               ///< In a clip, where an effect hides by collapsing.
    std::optional<Revealed> revealed; ///< Of a static trail that plays.
};

/// Every part of a file at one time.
using Moment = std::vector<PosedPart>;

/// An orthographic camera, so that lengths compare across a picture.
struct Camera {
    Mat3 axes = Mat3::Identity(); ///< Rows: right, up, and toward the viewer.
    Vec2 centre = Vec2::Zero();   ///< Metres along the first two axes.
    double pixels_per_metre = 1;
};

/// A triangle's normal, as long as its area.
inline Vec3 area_vector(const PosedPart& posed, const Triangle& corners) {
    return area_normal(posed.positions, corners) * (posed.mirrored ? -0.5 : 0.5);
}

/// Calls `visit(corners)` with the vertex indices of each triangle that belongs in a picture.
/// A mesh that does not play keeps even its thinnest: a dense rope has no others.
template <class Visit>
void for_drawn_triangles(const PosedPart& posed, const Visit& visit) {
    const Mesh& mesh = posed.part->mesh;
    const auto is_born = [&](const auto& corners) {
        const auto births = std::minmax(
            {mesh.births[corners[0]], mesh.births[corners[1]], mesh.births[corners[2]]});
        return births.second > posed.revealed->births.from &&
               births.first < posed.revealed->births.to;
    };
    for_triangles(mesh, [&](const Triangle& corners) {
        if (posed.plays
                ? (!posed.revealed || is_born(corners)) && is_visible(posed.positions, corners)
                : !area_vector(posed, corners).isZero(0)) {
            visit(corners);
        }
    });
}

/// The direction toward the viewer from which the subject shows its area: face on if it is flat
/// and alone, and otherwise from a little above, in front, and clear of the character.
Vec3 choose_view(const std::vector<Moment>& moments);

/// The axes of a level camera. `view` leads from the subject toward it.
Mat3 view_axes(const Vec3& view);

/// Metres along a camera's first two axes.
using ScreenBox = Eigen::AlignedBox2d;

/// Around all that is drawn, as seen from `view`.
ScreenBox outline_of(const Moment& moment, const Vec3& view);

/// A camera for each outline, all at one scale, that fits it in `size` pixels. They hold still
/// unless the subject travels so far that it would come out small. One that follows is steadied by
/// `steadying` neighbours on each side.
std::vector<Camera> frame_outlines(const std::vector<ScreenBox>& outlines, const Vec3& view,
                                   const Vec2& size, std::size_t steadying = 0);

/// A file in one clip, or at rest. Several threads may use it at once.
struct Poser {
    const PlayedFile* file = nullptr;
    ClipIndex clip;
    std::string name; ///< Of the clip; empty at rest.
    double duration = 0;
    bool has_effects = false;
    std::vector<Player> players; ///< For all parts but the static trails of other clips.

    Moment at(double time, bool only_subject = false) const;
};

Poser make_poser(const PlayedFile& file, ClipIndex clip);

std::vector<Moment> pose_moments(const Poser& poser, const std::vector<double>& times);

/// `count` rising times at which the subject can be seen, closer together where it is large.
/// If it never shows in this clip, they are evenly spread. At rest the only time is 0.
std::vector<double> telling_times(const Poser& poser, std::size_t count);

/// The clips that the options name; or those that were baked; or all. Throws if the file has
/// nothing to show, or the options do not fit it.
std::vector<std::size_t> clips_to_show(const PlayedFile& file, const PreviewOptions& options);

/// A file with no clips is shown once, at rest.
inline std::vector<ClipIndex> or_at_rest(const std::vector<std::size_t>& clips) {
    return clips.empty() ? std::vector<ClipIndex>(1)
                         : std::vector<ClipIndex>(clips.begin(), clips.end());
}

} // namespace trailbake
