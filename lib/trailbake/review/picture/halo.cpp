#include "trailbake/review/picture/halo.h"

namespace trailbake {
namespace {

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

} // namespace

void add_halo(std::vector<Rgb>& colors, std::vector<Rgb> light, int width) {
    const auto columns = static_cast<std::size_t>(width);
    const std::size_t rows = colors.size() / columns;
    const std::size_t radius = 1 + std::min(columns, rows) / 45;
    // Two boxes each way make a tent, which is round enough.
    for (const std::size_t side : {columns, rows, columns, rows}) {
        light = blurred_across(light, side, radius);
    }
    for (std::size_t pixel = 0; pixel < colors.size(); ++pixel) {
        colors[pixel] += light[pixel].cwiseProduct(Rgb::Ones() - colors[pixel]);
    }
}

} // namespace trailbake
