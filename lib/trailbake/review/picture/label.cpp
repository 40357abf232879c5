#include "trailbake/review/picture/label.h"

#include <stb_easy_font.h>

namespace trailbake {
namespace {

// In the font's own pixels.
constexpr int label_margin = 4;
constexpr int line_height = 8;

int font_scale(const Image& image) {
    constexpr int narrowest_doubled = 380; // Holds about 32 letters.
    constexpr int width_per_step = 800;
    return image.width < narrowest_doubled ? 1 : std::max(2, image.width / width_per_step);
}

std::string printable(std::string_view text) {
    std::string result;
    for (const char letter : text) {
        const bool continues_character = (static_cast<unsigned char>(letter) & 0xC0U) == 0x80U;
        if (!continues_character) {
            result += letter >= ' ' && letter <= '~' ? letter : '?';
        }
    }
    return result;
}

/// Clips of one file tend to differ at both ends of their names, so both ends stay.
std::string shortened(const std::string& text, int room) {
    std::string result = text;
    // No letter is less than a pixel wide.
    std::size_t half = std::min<std::size_t>(text.size() / 2, std::max(room, 0));
    for (; stb_easy_font_width(result.data()) > room; --half) {
        if (half == 0) {
            return "";
        }
        result = text.substr(0, half) + ".." + text.substr(text.size() - half);
    }
    return result;
}

void draw_text(Image& image, std::string text, int top, const Color& color) {
    struct Corner {
        float x, y, z, color;
    };
    using Quad = std::array<Corner, 4>;
    constexpr std::size_t most_quads_in_letter = 16;
    std::vector<Quad> quads(text.size() * most_quads_in_letter);
    quads.resize(stb_easy_font_print(label_margin, static_cast<float>(top), text.data(), nullptr,
                                     quads.data(), static_cast<int>(quads.size() * sizeof(Quad))));
    const int scale = font_scale(image);
    const auto pixel = [&](float place, int size) {
        return std::clamp(static_cast<int>(place) * scale, 0, size);
    };
    for (const Quad& quad : quads) {
        for (int y = pixel(quad[0].y, image.height); y < pixel(quad[2].y, image.height); ++y) {
            for (int x = pixel(quad[0].x, image.width); x < pixel(quad[2].x, image.width); ++x) {
                set_pixel(image, x, y, color);
            }
        }
    }
}

} // namespace

int label_height(const Image& image) {
    return (label_margin + line_height) * font_scale(image);
}

void draw_label(Image& image, std::string_view name, std::string_view detail) {
    const int scale = font_scale(image);
    draw_text(image, shortened(printable(name), image.width / scale - 2 * label_margin),
              label_margin, {0.56, 0.61, 0.70, 1});
    draw_text(image, printable(detail), image.height / scale - label_margin - line_height,
              {0.85, 0.88, 0.93, 1});
}

} // namespace trailbake
