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

void add_halo(Image& picture, std::vector<Rgb> light, int step) {
    const auto columns = static_cast<std::size_t>((picture.width + step - 1) / step);
    const std::size_t rows = light.size() / columns;
    const std::size_t radius = 1 + std::min(columns, rows) / 45;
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

} // namespace trailbake
