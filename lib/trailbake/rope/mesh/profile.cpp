#include "trailbake/core/fail.h"
#include "trailbake/rope/mesh/sweep.h"

namespace trailbake::rope {
namespace {

/// A point of the profile at radius 1, in a station's frame: +X to the right, +Z the normal.
struct Spoke {
    Column column;
    Vec3 point;
    Vec3 normal;
};

/// v falls toward the left, so that on a rope that runs to the right a picture stands upright.
std::vector<Spoke> spokes_of(const RopeOptions& options) {
    std::vector<Spoke> spokes;
    if (options.profile == RopeProfile::tube) {
        for (int side = 0; side <= options.sides; ++side) {
            const double angle = 2 * std::numbers::pi * (side % options.sides) / options.sides;
            const Vec3 outward(std::cos(angle), 0, std::sin(angle));
            spokes.push_back({{1 - static_cast<double>(side) / options.sides}, outward, outward});
        }
        return spokes;
    }
    spokes = {{{1}, Vec3::UnitX(), Vec3::UnitZ()}, {{0}, -Vec3::UnitX(), Vec3::UnitZ()}};
    if (options.profile == RopeProfile::cross) {
        spokes.push_back({{1, false}, -Vec3::UnitZ(), Vec3::UnitX()});
        spokes.push_back({{0}, Vec3::UnitZ(), Vec3::UnitX()});
    }
    return spokes;
}

/// Metres of radius for each metre of length.
double taper_at(const RopeOptions& options, double share, double length) {
    constexpr double step = 1e-4;
    const Span around{saturate(share - step), saturate(share + step)};
    return (radius_at(options, around.to) - radius_at(options, around.from)) /
           (around.length() * length);
}

Ring ring_between(const Ring& from, const Ring& to, double fraction) {
    Ring ring = to;
    for (std::size_t column = 0; column < ring.points.size(); ++column) {
        ring.points[column] = mix(from.points[column], to.points[column], fraction);
        ring.normals[column] =
            unit_or(mix(from.normals[column], to.normals[column], fraction), to.normals[column]);
    }
    ring.direction = unit_or(mix(from.direction, to.direction, fraction), to.direction);
    ring.color = from.color + (to.color - from.color) * fraction;
    ring.along = mix(from.along, to.along, fraction);
    return ring;
}

/// Each border becomes two rings in one place, with u = 1 and u = 0.
void split_tiles(Sweep& sweep) {
    // Of a tile: a ring this near to a border is on it.
    constexpr double on_border = 1e-5;
    std::vector<Ring> rings{sweep.rings.front()};
    double tile = 0;
    for (std::size_t index = 1; index < sweep.rings.size(); ++index) {
        const Ring& from = sweep.rings[index - 1];
        const Ring& to = sweep.rings[index];
        while (to.u > tile + 1 + on_border) {
            tile += 1;
            if (from.u < tile - on_border) {
                rings.push_back(ring_between(from, to, (tile - from.u) / (to.u - from.u)));
            }
            rings.back().u = 1;
            rings.push_back(Ring(rings.back()));
            rings.back().u = 0;
            rings.back().joined = false;
        }
        rings.push_back(to);
        rings.back().u = saturate(to.u - tile);
    }
    sweep.rings = std::move(rings);
}

/// The rings of a cap, from the rim to the tip. `outward` is the tangent or its opposite.
std::vector<Ring> cap_rings(const Ring& rim, const Vec3& centre, const Vec3& outward,
                            const RopeOptions& options) {
    const bool tube = options.profile == RopeProfile::tube;
    const bool round = options.cap == RopeCap::round;
    const double radius = distance(rim.points[0], centre);
    if (options.closed || options.cap == RopeCap::none || (!round && !tube) || radius == 0) {
        return {};
    }
    constexpr int ribbon_cap_steps = 8;
    const int steps = !round ? 1 : tube ? std::max(options.sides / 4, 2) : ribbon_cap_steps;
    std::vector<Ring> rings;
    // A flat cap repeats the rim, with normals of its own.
    for (int step = round ? 1 : 0; step <= steps; ++step) {
        const double angle = std::numbers::pi / 2 * step / steps;
        const double rise = round ? std::sin(angle) : 0;
        const double shrink = step == steps ? 0 : std::cos(angle);
        Ring& ring = rings.emplace_back(rim);
        ring.joined = true;
        for (std::size_t column = 0; column < ring.points.size(); ++column) {
            ring.points[column] =
                step == 0
                    ? rim.points[column]
                    : Vec3(mix(centre, rim.points[column], shrink) + outward * (radius * rise));
            if (tube) {
                ring.normals[column] =
                    round ? (rim.normals[column] * shrink + outward * rise).normalized() : outward;
            }
        }
    }
    return rings;
}

} // namespace

double tile_length(const Shape& shape, double length) {
    const RopeOptions& options = shape.options;
    if (options.uv == RopeUv::stretch) {
        return length;
    }
    const double across =
        options.width * (options.profile == RopeProfile::tube ? std::numbers::pi : 1);
    const double wanted = options.tile_length.value_or(across * shape.texture_aspect);
    return options.closed ? length / std::max(std::round(length / wanted), 1.0) : wanted;
}

std::vector<double> tile_cuts(const Shape& shape, double length) {
    const double tile = tile_length(shape, length);
    const double count = shape.options.split_tiles ? std::floor(length / tile) : 0;
    within("--split-tiles", [&] {
        check_vertex_count(2 * count * static_cast<double>(spokes_of(shape.options).size()));
    });
    return tabulate(count, [&](double index) { return tile * (index + 1); });
}

Sweep sweep_profile(std::span<const Station> stations, std::span<const Vec3> miters,
                    const Shape& shape) {
    const RopeOptions& options = shape.options;
    const std::vector<Spoke> spokes = spokes_of(options);
    check_vertex_count(static_cast<double>(stations.size() * spokes.size()));
    const double length = stations.back().along;
    const double tile = tile_length(shape, length);
    Sweep sweep{mapped(spokes, &Spoke::column)};
    for (std::size_t index = 0; index < stations.size(); ++index) {
        const Station& station = stations[index];
        const double share = station.along / length;
        const double radius = radius_at(options, share);
        const double taper =
            options.profile == RopeProfile::tube ? taper_at(options, share, length) : 0;
        const Vec3 miter = miters.empty() ? Vec3::Zero() : miters[index];
        const Quat rotation = to_transform(station).rotation;
        Ring& ring = sweep.rings.emplace_back(Ring{.u = station.along / tile,
                                                   .color = vertex_color(options, share),
                                                   .direction = station.tangent,
                                                   .along = station.along});
        for (const Spoke& spoke : spokes) {
            const Vec3 offset = rotation * spoke.point * radius;
            ring.points.emplace_back(station.position + offset +
                                     miter * dot(offset, miter.normalized()));
            ring.normals.push_back(
                (rotation * spoke.normal - station.tangent * taper).normalized());
        }
    }
    return sweep;
}

void finish_sweep(Sweep& sweep, std::span<const Station> stations, const RopeOptions& options) {
    if (options.split_tiles) {
        within("--split-tiles", [&] {
            check_vertex_count(2 * sweep.rings.back().u *
                               static_cast<double>(sweep.columns.size()));
        });
        split_tiles(sweep);
    }
    const Station& start = stations.front();
    const Station& end = stations.back();
    const auto first = cap_rings(sweep.rings.front(), start.position, -start.tangent, options);
    append(sweep.rings, cap_rings(sweep.rings.back(), end.position, end.tangent, options));
    sweep.rings.insert(sweep.rings.begin(), first.rbegin(), first.rend());
}

void fail_for_triangles(int allowed, std::size_t needed) {
    fail("--max-triangles {}: the rope needs {}. Raise it, or ask for less: fewer --sides, flat "
         "caps, lighter meshes, or fewer rings for tiles, colours, widths and --segment-length",
         allowed, needed);
}

} // namespace trailbake::rope
