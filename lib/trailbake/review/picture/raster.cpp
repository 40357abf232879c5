#include "trailbake/review/picture/raster.h"

namespace trailbake {
namespace {

using Rgb = Eigen::Vector3f; ///< sRGB.

inline void store_rgb(std::uint8_t* bytes, const Rgb& color) {
    for (int channel = 0; channel < 3; ++channel) {
        const auto halves = static_cast<int>(std::clamp(color[channel], 0.0F, 1.0F) * 510);
        bytes[channel] = static_cast<std::uint8_t>((halves + 1) / 2);
    }
}

/// Averages each pixel with `radius` on each side in its row, and exchanges rows and columns.
std::vector<Rgb> blurred_across(const std::vector<Rgb>& pixels, std::size_t width,
                                std::size_t radius) {
    const std::size_t height = pixels.size() / width;
    const float share = 1.0F / static_cast<float>(2 * radius + 1);
    std::vector<Rgb> result(pixels.size());
    for (std::size_t y = 0; y < height; ++y) {
        const Rgb* row = &pixels[y * width];
        Rgb sum = Rgb::Zero();
        for (std::size_t x = 0; x < width + radius; ++x) {
            if (x < width) {
                sum += row[x];
            }
            if (x > 2 * radius) {
                sum -= row[x - 2 * radius - 1];
            }
            if (x >= radius) {
                result[(x - radius) * height + y] = sum * share;
            }
        }
    }
    return result;
}

/// Spreads the `light` of every `step`th pixel and row, as an engine's bloom does, and lays it on
/// the picture.
void add_halo(Image& picture, std::vector<Rgb> light, int step) {
    const auto columns = static_cast<std::size_t>((picture.width + step - 1) / step);
    const std::size_t rows = light.size() / columns;
    const std::size_t radius = halo_radius(static_cast<int>(std::min(columns, rows)));
    // Two boxes each way make a tent, which is round enough.
    for (const std::size_t side : {columns, rows, columns, rows}) {
        light = blurred_across(light, side, radius);
    }
    for (int y = 0; y < picture.height; ++y) {
        for (int x = 0; x < picture.width; ++x) {
            std::uint8_t* bytes = &picture.rgba[pixel_offset(picture, x, y)];
            const Rgb color = Rgb(bytes[0], bytes[1], bytes[2]) / 255;
            store_rgb(bytes, color + light[y / step * columns + x / step].cwiseProduct(Rgb::Ones() -
                                                                                       color));
        }
    }
}

/// The picture is drawn once at each of these places within a pixel, in quarters, and averaged.
/// No two share a row or a column, so edges near either axis get four levels.
constexpr std::array<std::array<int, 2>, 4> subpixels{{{0, 1}, {1, 3}, {2, 0}, {3, 2}}};

/// Points are pixels right, pixels down, and pixels toward the viewer.
struct ScreenTriangle {
    const PosedPart* posed = nullptr;
    std::array<Vec3, 3> points;
    std::array<Vec4, 3> tints; ///< sRGB: the material's colour, the vertex's, and the light.
    std::array<Vec2, 3> uvs;
    Vec3 births = Vec3::Zero();
    std::array<Vec2, 3> from_top;                         ///< Its points, by their rows.
    Eigen::Matrix2d to_weights = Eigen::Matrix2d::Zero(); ///< Of the second and third points.

    Vec3 weights_at(const Vec2& place) const {
        const Vec2 two = (to_weights * (place - points[0].head<2>())).unaryExpr(&saturate);
        return {1 - two.sum(), two.x(), two.y()};
    }
};

/// One sample of each pixel in some rows of a picture.
struct Band {
    int width = 0;
    int height = 0; ///< Of the whole picture.
    int top = 0;
    int bottom = 0;             ///< The first row below it.
    Vec2 sample = Vec2::Zero(); ///< Its place within the pixel.
    std::vector<std::reference_wrapper<const ScreenTriangle>> triangles; ///< Those that reach it.
    std::vector<Rgb> colors;
    std::vector<float> depths; ///< Larger is nearer.
    std::vector<Rgb> light;    ///< What glows, for the halo. Empty if nothing does.
    /// Of the backdrop: the triangle that each sample hits, and the last one shaded in each pixel.
    std::vector<const ScreenTriangle*> hits;
    std::vector<std::pair<const ScreenTriangle*, Rgb>> shaded;
};

/// A character is most of the work, and is not what the picture is about. So it is shaded last,
/// where it shows, and once in a pixel.
bool is_backdrop(const PosedPart& posed) {
    const Surface& surface = posed.part->surface;
    return !posed.subject && surface.alpha_mode == AlphaMode::opaque && surface.glow <= 1;
}

/// A key light from the viewer's upper left, a sky, and a rim that parts dark shapes from the
/// ground. `normal` is along the camera's axes. Linear.
Vec3 light_on(const Vec3& normal) {
    const double key = std::max(dot(normal, Vec3(-0.45, 0.65, 0.61)), 0.0);
    const double sky = 0.5 + 0.5 * normal.y();
    const double rim = std::max(dot(normal, Vec3(0.9, 0.3, -0.3)), 0.0);
    return Vec3(0.95, 0.88, 0.78) * key + Vec3(0.16, 0.19, 0.25) * (0.5 + sky) +
           Vec3(0.35, 0.45, 0.65) * rim;
}

double linear_to_srgb(double value) {
    const double clamped = std::max(value, 0.0); // What glows is brighter than 1.
    // Rounded, because the last bit of pow differs between machines.
    return narrow(clamped <= 0.0031308 ? clamped * 12.92
                                       : 1.055 * std::pow(clamped, 1 / 2.4) - 0.055);
}

/// `normal` is along the camera's axes, on the side that the viewer sees.
Vec4 vertex_tint(const Primitive& part, std::uint32_t vertex, const Vec3& normal) {
    Vec4 tint = part.surface.color;
    if (!part.mesh.colors.empty()) {
        tint = tint.cwiseProduct(part.mesh.colors[vertex]);
    }
    Vec3 light = Vec3::Constant(part.surface.lit || part.surface.glow > 0 ? part.surface.glow : 1);
    if (part.surface.lit) {
        light += light_on(normal);
    }
    tint.head<3>().array() *= light.array();
    return {linear_to_srgb(tint.x()), linear_to_srgb(tint.y()), linear_to_srgb(tint.z()),
            saturate(tint.w())};
}

void project_part(std::vector<ScreenTriangle>& triangles, const PosedPart& posed,
                  const Camera& camera, const Vec2& middle) {
    const Primitive& part = *posed.part;
    const std::vector<Vec3> normals =
        part.surface.lit ? played_normals(part, posed.deformation) : std::vector<Vec3>();
    // A vertex keeps its tint for each triangle that faces the viewer, unless they light it flat.
    const bool is_flat = part.surface.lit && normals.empty();
    std::vector<std::optional<Vec4>> tints(is_flat ? 0 : posed.positions.size());
    for_drawn_triangles(posed, [&](const auto& corners) {
        const Vec3 facing = camera.axes * area_vector(posed, corners).normalized();
        if (facing.z() <= 0 && !part.surface.double_sided) {
            return;
        }
        ScreenTriangle& triangle = triangles.emplace_back(ScreenTriangle{&posed});
        for (std::size_t corner = 0; corner < 3; ++corner) {
            const std::uint32_t vertex = corners[corner];
            Vec3 point = camera.axes * posed.positions[vertex];
            point.head<2>() -= camera.centre;
            point *= camera.pixels_per_metre;
            triangle.points[corner] = {middle.x() + point.x(), middle.y() - point.y(), point.z()};
            std::optional<Vec4> own;
            std::optional<Vec4>& tint = facing.z() > 0 && !is_flat ? tints[vertex] : own;
            if (!tint) {
                const Vec3 normal = normals.empty() ? facing : Vec3(camera.axes * normals[vertex]);
                tint = vertex_tint(part, vertex, facing.z() < 0 ? Vec3(-normal) : normal);
            }
            triangle.tints[corner] = *tint;
            triangle.uvs[corner] = part.mesh.uvs.empty() ? Vec2::Zero() : part.mesh.uvs[vertex];
            triangle.births[static_cast<Eigen::Index>(corner)] =
                posed.revealed ? part.mesh.births[vertex] : 0;
            triangle.from_top[corner] = triangle.points[corner].head<2>();
        }
        Eigen::Matrix2d sides;
        sides << triangle.from_top[1] - triangle.from_top[0],
            triangle.from_top[2] - triangle.from_top[0];
        triangle.to_weights = sides.inverse();
        std::ranges::sort(triangle.from_top, {}, [](const Vec2& point) { return point.y(); });
        if (!triangle.to_weights.allFinite()) {
            triangles.pop_back();
        }
    });
}

/// Opaque triangles first, then blended ones from the back to the front.
std::vector<ScreenTriangle> drawing_order(const Moment& moment, const Camera& camera,
                                          const Vec2& middle) {
    std::vector<ScreenTriangle> triangles;
    std::vector<ScreenTriangle> blended;
    for (const PosedPart& posed : moment) {
        project_part(blends(posed.part->surface.alpha_mode) ? blended : triangles, posed, camera,
                     middle);
    }
    const auto depth = [](const ScreenTriangle& triangle) {
        return triangle.points[0].z() + triangle.points[1].z() + triangle.points[2].z();
    };
    std::ranges::stable_sort(blended, {}, depth);
    append(triangles, blended);
    return triangles;
}

template <class Value>
Value weighted(const std::array<Value, 3>& values, const Vec3& weights) {
    return values[0] * weights[0] + values[1] * weights[1] + values[2] * weights[2];
}

void shade(Band& target, std::size_t pixel, const ScreenTriangle& triangle, const Vec3& weights) {
    const auto depth = static_cast<float>(weighted(triangle.points, weights).z());
    if (!(depth >= target.depths[pixel])) {
        return;
    }
    const Surface& surface = triangle.posed->part->surface;
    const Vec2 uv = weighted(triangle.uvs, weights);
    const std::optional<Revealed>& revealed = triangle.posed->revealed;
    const Vec3 look =
        revealed ? revealed->look(uv, dot(triangle.births, weights)) : Vec3(uv.x(), uv.y(), 1);
    Color color =
        weighted(triangle.tints, weights).cwiseProduct(texture_color(surface, look.head<2>()));
    color.w() *= look.z();
    const bool is_blended = blends(surface.alpha_mode);
    if (surface.alpha_mode == AlphaMode::mask && color.w() < surface.alpha_cutoff) {
        return;
    }
    const Rgb rgb = color.head<3>().cast<float>().cwiseMin(1);
    const float alpha = is_blended ? static_cast<float>(color.w()) : 1;
    const float kept = surface.alpha_mode == AlphaMode::add ? 1 : 1 - alpha;
    target.colors[pixel] = (target.colors[pixel] * kept + rgb * alpha).cwiseMin(1);
    target.depths[pixel] = is_blended ? target.depths[pixel] : depth;
    if (!target.light.empty()) {
        const auto spill = static_cast<float>(1.5 - 1.5 / std::max(surface.glow, 1.0));
        target.light[pixel] = target.light[pixel] * kept + rgb * (alpha * spill);
    }
}

/// The first pixel whose sample is at or after `edge`. Spans are half open, and neighbours compute
/// a shared edge alike, so a blended surface has neither gaps nor doubled pixels.
int first_pixel(double edge, double sample, int size) {
    const double place = std::min(std::max(edge - sample, 0.0), static_cast<double>(size));
    return size - static_cast<int>(size - place); // Rounds up, faster than std::ceil.
}

/// Calls `visit(pixel, place)` for each sample that the triangle covers.
template <class Visit>
TRAILBAKE_HOT void for_samples(const Band& target, const ScreenTriangle& triangle,
                               const Visit& visit) {
    const std::array<Vec2, 3>& sorted = triangle.from_top;
    const auto edge = [&](int top, int bottom) {
        const Vec2 step = sorted[bottom] - sorted[top];
        return [&, from = sorted[top], slope = step.y() > 0 ? step.x() / step.y() : 0](double y) {
            return first_pixel(from.x() + (y - from.y()) * slope, target.sample.x(), target.width);
        };
    };
    const std::array edges{edge(0, 2), edge(0, 1), edge(1, 2)};
    const int end_row = first_pixel(sorted[2].y(), target.sample.y(), target.bottom);
    for (int row =
             std::max(first_pixel(sorted[0].y(), target.sample.y(), target.bottom), target.top);
         row < end_row; ++row) {
        const double y = row + target.sample.y();
        const int long_edge = edges[0](y);
        const int short_edge = edges[y < sorted[1].y() ? 1 : 2](y);
        for (int column = std::min(long_edge, short_edge); column < std::max(long_edge, short_edge);
             ++column) {
            visit(static_cast<std::size_t>(row - target.top) * target.width + column,
                  Vec2(column + target.sample.x(), y));
        }
    }
}

TRAILBAKE_HOT void draw_backdrop(Band& target) {
    target.hits.assign(target.colors.size(), nullptr);
    for (const ScreenTriangle& triangle : target.triangles) {
        if (is_backdrop(*triangle.posed)) {
            const std::array<Vec3, 3>& at = triangle.points;
            const Vec2 slope = triangle.to_weights.transpose() *
                               Vec2(at[1].z() - at[0].z(), at[2].z() - at[0].z());
            for_samples(target, triangle, [&, from = at[0]](std::size_t pixel, const Vec2& place) {
                if (const auto depth =
                        static_cast<float>(from.z() + dot(slope, place - from.head<2>()));
                    depth >= target.depths[pixel]) {
                    target.depths[pixel] = depth;
                    target.hits[pixel] = &triangle;
                }
            });
        }
    }
    for (std::size_t pixel = 0; pixel < target.hits.size(); ++pixel) {
        const ScreenTriangle* hit = target.hits[pixel];
        if (hit == nullptr) {
            continue;
        }
        if (target.shaded[pixel].first != hit) {
            const auto place = std::div(static_cast<int>(pixel), target.width);
            const Vec3 weights =
                hit->weights_at(Vec2(place.rem, target.top + place.quot) + target.sample);
            const Color color = weighted(hit->tints, weights)
                                    .cwiseProduct(texture_color(hit->posed->part->surface,
                                                                weighted(hit->uvs, weights)));
            target.shaded[pixel] = {hit, color.head<3>().cast<float>().cwiseMin(1)};
        }
        target.colors[pixel] = target.shaded[pixel].second;
    }
}

void draw_edge(Band& target, const Vec3& from, const Vec3& to) {
    constexpr double lift = 2; // Pixels toward the viewer, to clear the edge's own surface.
    const Rgb wire(1.0F, 0.72F, 0.25F);
    const double length = (to - from).head<2>().cwiseAbs().maxCoeff();
    const int steps = 1 + static_cast<int>(std::min<double>(length, target.width + target.height));
    for (int step = 0; step <= steps; ++step) {
        const Vec3 point = mix(from, to, static_cast<double>(step) / steps);
        const double x = std::round(point.x() - target.sample.x());
        const double y = std::round(point.y() - target.sample.y());
        if (x >= 0 && x < target.width && y >= target.top && y < target.bottom) {
            const auto pixel = static_cast<std::size_t>((y - target.top) * target.width + x);
            if (point.z() + lift >= target.depths[pixel]) {
                target.colors[pixel] = wire;
            }
        }
    }
}

void clear_target(Band& target, const std::optional<Color>& background) {
    const Rgb top =
        background ? Rgb(background->head<3>().cast<float>()) : Rgb(0.075F, 0.085F, 0.11F);
    const Rgb bottom = background ? top : Rgb(0.135F, 0.15F, 0.19F);
    target.colors.clear();
    for (int row = target.top; row < target.bottom; ++row) {
        const float fraction = static_cast<float>(row) / static_cast<float>(target.height);
        target.colors.insert(target.colors.end(), target.width, top + (bottom - top) * fraction);
    }
    target.depths.assign(target.colors.size(), -std::numeric_limits<float>::infinity());
}

void draw_triangles(Band& target, bool wireframe) {
    draw_backdrop(target);
    for (const ScreenTriangle& triangle : target.triangles) {
        if (!is_backdrop(*triangle.posed)) {
            for_samples(target, triangle, [&](std::size_t pixel, const Vec2& place) {
                shade(target, pixel, triangle, triangle.weights_at(place));
            });
        }
    }
    for (const ScreenTriangle& triangle : target.triangles) {
        for (std::size_t corner = 0; wireframe && triangle.posed->subject && corner < 3; ++corner) {
            draw_edge(target, triangle.points[corner], triangle.points[(corner + 1) % 3]);
        }
    }
}

} // namespace

Image render(const Moment& moment, const Camera& camera, int width, int height,
             const PreviewOptions& options) {
    const std::vector<ScreenTriangle> triangles =
        drawing_order(moment, camera, Vec2(width, height) / 2);
    const bool glows = std::ranges::any_of(triangles, [](const ScreenTriangle& triangle) {
        return triangle.posed->part->surface.glow > 1;
    });
    Image image = blank_image(width, height, true);
    // A band takes twenty times the memory of its pixels, and a low one stays in the cache.
    constexpr int band_rows = 32;
    // A halo is soft, and needs few pixels.
    const int light_step = 1 + std::max(width, height) / 2048;
    std::vector<Rgb> light;
    for (Band band{width, height}; band.top < height; band.top = band.bottom) {
        band.bottom = std::min(band.top + band_rows, height);
        band.triangles.clear();
        std::ranges::copy_if(triangles, std::back_inserter(band.triangles), [&](const auto& each) {
            return each.from_top[2].y() > band.top - 1 && each.from_top[0].y() < band.bottom + 1;
        });
        std::vector<Rgb> means(static_cast<std::size_t>(width) * (band.bottom - band.top),
                               Rgb::Zero());
        band.shaded.assign(means.size(), {nullptr, Rgb::Zero()});
        for (const std::array<int, 2>& subpixel : subpixels) {
            band.sample = Vec2(subpixel[0] + 0.5, subpixel[1] + 0.5) / subpixels.size();
            clear_target(band, options.background);
            band.light.assign(glows && &subpixel == &subpixels.back() ? means.size() : 0,
                              Rgb::Zero());
            draw_triangles(band, options.wireframe);
            for (std::size_t pixel = 0; pixel < means.size(); ++pixel) {
                means[pixel] += band.colors[pixel] * (1.0F / subpixels.size());
            }
        }
        std::uint8_t* bytes = &image.rgba[pixel_offset(image, 0, band.top)];
        for (std::size_t pixel = 0; pixel < means.size(); ++pixel) {
            store_rgb(bytes + 4 * pixel, means[pixel]);
        }
        for (std::size_t pixel = 0; pixel < band.light.size(); ++pixel) {
            if (pixel % width % light_step == 0 && (band.top + pixel / width) % light_step == 0) {
                light.push_back(band.light[pixel]);
            }
        }
    }
    if (glows) {
        add_halo(image, std::move(light), light_step);
    }
    return image;
}

} // namespace trailbake
