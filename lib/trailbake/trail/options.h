#pragma once

#include "trailbake/core/files.h"
#include "trailbake/core/given_time.h"

#include <optional>
#include <variant>

namespace trailbake {

enum class TrailProfile { ribbon, cross };
enum class Grip { automatic };
enum class Thrust { automatic, on, off };
enum class TrailUv { age, stretch, repeat };

/// A weapon in a file of its own, and the socket that it hangs from on the bone.
struct WeaponOptions {
    Path file;
    Vec3 offset = Vec3::Zero();   ///< Metres along the bone's axes.
    Vec3 rotation = Vec3::Zero(); ///< Degrees about the bone's X, then its Y, then its Z.
    double scale = 1;
    std::optional<double> length; ///< Of the whole weapon, in place of `scale`.
    std::optional<Grip> grip;     ///< From the bone's fingers, in place of `offset` and `rotation`.
};

/// The line that is swept. Offsets follow the bone's axes, and are true metres in the rest pose.
struct BladeOptions {
    std::string bone;
    Vec3 base = Vec3::Zero();
    std::optional<Vec3> tip; ///< From `tip_bone` if there is one.
    std::string tip_bone;
    std::optional<double> height; ///< From the base along the bone's +Y.
    std::optional<double> width;  ///< Centred on the base, across the bone's travel.
    std::optional<Vec3> up;       ///< A fixed direction in place of the bone's.
    TrailProfile profile = TrailProfile::ribbon;
    /// A node, mesh or bone whose geometry gives the bone, the base and the tip. With a weapon's
    /// file, it is the part of that file to measure.
    std::string mesh;
    WeaponOptions weapon;
    double reach = 1; ///< The trail spans this many blades, from the base.
    double round = 0; ///< The share of the way from each strike to the arc that fits it best.
};

/// A window for each strike that the motion shows.
struct EachStrike {
    bool operator==(const EachStrike&) const = default;
};

using Window = std::variant<TimeSpan, EachStrike>;

/// When the blade draws, and for how long that stays.
struct TimingOptions {
    TimeCurve<Time> lifetime{{0}, {0.25}}; ///< Over the time of playing.
    std::vector<Window> windows;           ///< None means the whole clip.
    std::optional<Time> fade_in;           ///< Without one, each of `windows` opens as a crescent.
    std::optional<Time> fade_out;
    std::vector<TimeSpan> cuts; ///< A span of no length only breaks the strip.
    bool no_cuts = false;       ///< Do not look for jumps.
    double min_distance = 0;
};

/// A look or a texture on a band of the trail's width, whose shares count from the base.
struct TextureLayer {
    std::string look;
    Path texture;
    double from = 0;
    double to = 1;
    std::optional<Color> color;
    double opacity = 1;

    bool operator==(const TextureLayer&) const = default;
};

/// Curves and the gradient run over age: 0 at the blade, and 1 at the oldest end.
struct LookOptions {
    Gradient gradient; ///< With no keys: the look's own, or plain white on the user's texture.
    std::optional<Curve> opacity;
    Curve width = constant_curve(1);
    std::optional<double> pivot;     ///< Where the strip narrows to: 0 the base, 1 the tip.
    std::optional<double> soft_edge; ///< The share of the width that fades at each edge.
    int columns = 4; ///< Quads across. With one, a texture kinks wherever the strip tapers.
    std::optional<TrailUv> uv; ///< By default by age, but stretched over windows.
    std::optional<double> tile_length;
    Path texture;
    std::vector<TextureLayer> layers;  ///< From back to front, in place of a look or `texture`.
    Thrust thrust = Thrust::automatic; ///< Whether a strike gets a streak.
};

struct TrailOptions {
    BladeOptions blade;
    TimingOptions timing;
    LookOptions look;
};

} // namespace trailbake
