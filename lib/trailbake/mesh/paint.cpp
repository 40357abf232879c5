#include "trailbake/mesh/paint.h"

namespace trailbake {
namespace {

// The bare numbers in this file only shape the picture. Changing one changes the bytes of bakes.

constexpr int rows_of_pixels = 128;

/// From 0 to 1, for a cell of a lattice that repeats every `period` cells along x.
double cell_value(double x, double y, double period, std::uint32_t seed) {
    const auto column = static_cast<std::uint32_t>(x - period * std::floor(x / period));
    const auto row = static_cast<std::uint32_t>(static_cast<std::int32_t>(y));
    std::uint32_t bits = (column * 7919U + row * 104729U + seed * 1299709U) * 2654435761U;
    for (const unsigned shift : {15U, 13U}) {
        bits = (bits ^ (bits >> shift)) * 2654435761U;
    }
    return (bits >> 8U) / 16777216.0;
}

double smooth_noise(const Vec2& place, double period, std::uint32_t seed) {
    const double x = std::floor(place.x());
    const double y = std::floor(place.y());
    const auto along = [&](double row) {
        return mix(cell_value(x, row, period, seed), cell_value(x + 1, row, period, seed),
                   smoothstep(place.x() - x));
    };
    return mix(along(y), along(y + 1), smoothstep(place.y() - y));
}

/// Layers of noise, each twice as fine, spread to fill 0 to 1.
double cloud_noise(const Vec2& place, double period, double roughness) {
    double sum = 0;
    double power = 0;
    double strength = 1;
    for (std::uint32_t layer = 0; layer < 3 && strength > 0; ++layer) {
        const double fineness = 1U << layer;
        sum += (smooth_noise(place * fineness, period * fineness, layer) - 0.5) * strength;
        power += strength * strength;
        strength *= roughness;
    }
    return saturate(0.5 + 1.25 * sum / std::sqrt(power));
}

struct Grain {
    double value = 0;
    double crack = 0; ///< 1 on the line between two shards.
};

/// Each shard is the area nearest to one scattered point, and is lit from one side.
Grain shard_noise(const Vec2& place, double period) {
    std::array nearest{9.0, 9.0};
    double value = 0;
    for (int cell = 0; cell < 9; ++cell) {
        const int right = cell % 3 - 1;
        const int down = cell / 3 - 1;
        const double x = std::floor(place.x()) + right;
        const double y = std::floor(place.y()) + down;
        const Vec2 offset =
            place - Vec2(x + cell_value(x, y, period, 1), y + cell_value(x, y, period, 2));
        const double away = std::abs(offset.x()) + std::abs(offset.y());
        if (away < nearest[0]) {
            value = cell_value(x, y, period, 3) + 0.3 * offset.y();
        }
        nearest = {std::min(nearest[0], away), std::min(nearest[1], std::max(nearest[0], away))};
    }
    return {saturate(value), 1 - smoothstep((nearest[1] - nearest[0]) / 0.14)};
}

/// One pixel's place in a look.
struct Texel {
    double along = 0; ///< The texture's u.
    double depth = 0;
    double lane = 0; ///< Depth, but with a sign, so that the two sides of a core differ.
    double age = 0;
    double wear = 0; ///< The age as far as erosion goes.
};

Grain grain_at(const Look& look, const Canvas& canvas, const Texel& texel) {
    const bool tiles = canvas.tiles;
    // A fast swing stretches the texture, where a tile keeps its proportions.
    const double period = tiles ? std::ceil(look.grain.x() / 2) : look.grain.x();
    // A drift would not meet itself at the end of a tile.
    Vec2 place(texel.along * period, texel.lane * look.grain.y() * (canvas.cores > 0 ? 0.4 : 1) -
                                         (tiles ? 0 : look.slant * texel.along));
    place.x() += tiles ? look.slant * texel.depth / 4 : 0;
    if (look.swirl > 0) {
        place.y() += look.swirl *
                     (2 * smooth_noise({place.x() * 2, place.y() / 3}, period * 2, 7) - 1) *
                     (0.3 + texel.age);
    }
    return look.faceted ? shard_noise(place, period)
                        : Grain{cloud_noise(place, period, look.roughness)};
}

/// How far a pixel is from the nearest of the look's bolts, in that bolt's widths.
double bolt_distance(const Look& look, const Texel& texel, bool tiles) {
    double nearest = HUGE_VAL;
    for (int bolt = 0; bolt < look.bolts; ++bolt) {
        double jags = 0;
        double slope = 0;
        for (const double period : {7.0, 19.0, 47.0}) {
            const double place = texel.along * period;
            const double from = cell_value(std::floor(place), bolt, period, 11) - 0.5;
            const double to = cell_value(std::floor(place) + 1, bolt, period, 11) - 0.5;
            const double height = 1 / std::sqrt(period);
            jags += mix(from, to, place - std::floor(place)) * height;
            slope += (to - from) * period * height / tile_aspect;
        }
        const double share = static_cast<double>(bolt) / look.bolts;
        const double line =
            tiles ? jags * (0.9 + 1.6 * share)
                  : (0.19 + 0.8 * share) * (1 - 0.45 * texel.age) + jags * (0.5 + 0.7 * share);
        const double width = (tiles ? 0.09 : 0.02) * (1 - 0.55 * share) * (1 - 0.5 * texel.age);
        nearest =
            std::min(nearest, std::abs(texel.lane - line) / (width * std::sqrt(1 + slope * slope)));
    }
    return nearest;
}

Color look_pixel(const Look& look, const Canvas& canvas, const Texel& texel) {
    const Grain grain = grain_at(look, canvas, texel);
    const double inset = canvas.cores > 0 ? 0 : 0.06;
    const double lip = canvas.cores > 0 ? 0 : 1 - smoothstep(texel.depth / inset);
    const double half_width =
        look.edge_width * (1 - 0.6 * texel.wear) * (canvas.cores > 0 ? 1.6 : 0.5);
    const double from_edge = std::abs(texel.depth - inset) / half_width;
    double heat = 1 - smoothstep(from_edge - 0.5);

    // A place is spent once its wear has used up its life, of which the grain takes a share.
    const double life =
        value_at(look.life, texel.depth) * (1 - look.ragged * grain.value * (1 - 0.6 * heat));
    const double fringe = 0.12 * look.ragged * smoothstep(4 * texel.depth - 3);
    const double spent = (texel.wear + fringe) / std::max(life, 1e-3);
    const double cover = smoothstep((1 - spent) / look.softness);

    const double body = value_at(look.body, texel.depth) *
                        (1 - look.streaks * grain.value * (0.4 + 0.6 * smoothstep(2 * spent)));
    // A pale colour turns grey where it is thin, so there it takes the deeper ones.
    const double coolness = spent + 0.3 * (grain.value - 0.5) + 0.55 * (1 - body) + look.lip * lip;
    Color color = color_at(look.colors, mix(texel.age, coolness, look.mottle));
    color.w() *= canvas.masked ? 1 : body;
    heat = std::max(heat, 0.7 * grain.crack);
    const double cooled = smoothstep(1.5 * spent - 0.3) * look.cooling;
    Color edge = look.edge + (color_at(look.colors, 0.6 * spent) - look.edge) * cooled;
    edge.w() *= heat;
    color = over(edge, color);
    color.w() *= cover;
    if (look.bolts > 0) {
        const double away = bolt_distance(look, texel, canvas.tiles);
        const double left =
            smoothstep((value_at(look.life, texel.depth / 1.2) - texel.wear) / 0.15);
        Color halo = color_at(look.colors, 0.1 * away + 0.3 * texel.age);
        halo.w() *= left * (1 - smoothstep(away / 5));
        edge = look.edge;
        edge.w() *= left * (1 - smoothstep(away - 0.4));
        color = over(edge, over(halo, color));
    }
    return color;
}

/// One colour with the shading of a look's own: as pale where they are pale, and darker as they
/// are.
Gradient shaded_like(Gradient own, const Color& color) {
    const auto lightness = [](const Color& each) {
        return dot(each.head<3>(), Vec3(0.3, 0.6, 0.1));
    };
    const double fresh = lightness(own.colors.front());
    for (Color& key : own.colors) {
        const double shade = std::min(0.25 + 0.75 * lightness(key) / fresh, 1.0);
        key << mix(Vec3::Ones(), Vec3(color.head<3>()), 1 - key.head<3>().minCoeff()) * shade,
            color.w();
    }
    return own;
}

/// The look with the user's colours. Its edge is a paler first colour.
Look recolored(Look look, const Canvas& canvas) {
    if (const Gradient& colors = canvas.colors; !colors.keys.empty()) {
        const Color& first = colors.colors.front();
        look.edge = first;
        look.edge.head<3>() =
            mix(Vec3(first.head<3>()), Vec3::Constant(first.head<3>().maxCoeff()), 0.7);
        look.colors = canvas.by_age || is_graded(colors) ? colors : shaded_like(look.colors, first);
        look.mottle = canvas.by_age ? 0 : look.mottle;
    }
    return look;
}

Texel texel_at(const Canvas& canvas, double u, double v) {
    Texel texel{u, 1 - v, 1 - v, u, u};
    if (canvas.cores > 0) {
        const double band = std::min(std::floor(v * canvas.cores), canvas.cores - 1.0);
        texel.lane = 2 * (v * canvas.cores - band) - 1;
        texel.depth = std::abs(texel.lane);
    }
    if (canvas.tiles) {
        texel.age = texel.wear = 0.08 + 0.27 * texel.depth;
    } else if (canvas.opacity) {
        texel.wear = 1 - value_at(*canvas.opacity, u) / largest_value(*canvas.opacity);
    }
    return texel;
}

} // namespace

Color over(const Color& top, const Color& below) {
    const double alpha = top.w() + below.w() * (1 - top.w());
    Color color = below + (top - below) * (alpha > 0 ? top.w() / alpha : 0);
    color.w() = alpha;
    return color;
}

double across_pixels(int pixel, int count) {
    return static_cast<double>(pixel) / (count - 1);
}

double edge_alpha(double v, double soft_edge) {
    return soft_edge > 0 ? smoothstep(std::min(v, 1 - v) / soft_edge) : 1;
}

Image paint_look(const Look& look, const Canvas& canvas) {
    constexpr double least_soft_edge = 0.016; // Two pixels, against jagged edges.
    const Look painted = recolored(look, canvas);
    const int longer = std::max(look.pixels, rows_of_pixels);
    const int size = canvas.size.value_or(longer);
    Image image = blank_image(look.pixels * size / longer, rows_of_pixels * size / longer);
    for (int y = 0; y < image.height; ++y) {
        const double v = across_pixels(y, image.height);
        const double edge = edge_alpha(v, canvas.soft_edge.value_or(least_soft_edge));
        for (int x = 0; x < image.width; ++x) {
            const double u = canvas.tiles ? (x + 0.5) / image.width : across_pixels(x, image.width);
            const Texel texel = texel_at(canvas, u, v);
            Color color = look_pixel(painted, canvas, texel);
            color.w() *= edge * value_at(canvas.opacity ? *canvas.opacity : look.fade, texel.age);
            set_pixel(image, x, y, color);
        }
    }
    return image;
}

} // namespace trailbake
