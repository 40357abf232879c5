
#include "trailbake/core/text.h"
#include "trailbake/review/picture/raster.h"

#include <stb_truetype.h>

namespace trailbake {

/// A TrueType file. The build generates the definition.
const unsigned char* label_font();

namespace {

/// The rows that a label takes at the top of a picture of this width, and again at the bottom.
int label_height(int width) {
    return std::max(std::clamp(width / 16, 14, 26), width / 44);
}

struct Typeface {
    stbtt_fontinfo font{};
    float scale = 0;

    double advance(char32_t letter) const {
        int width = 0;
        stbtt_GetCodepointHMetrics(&font, static_cast<int>(letter), &width, nullptr);
        return static_cast<double>(scale) * width;
    }
};

/// Clips of one file tend to differ at both ends of their names, so both ends stay.
std::u32string fitted(const Typeface& face, const std::u32string& text, double room) {
    double width = face.advance(U'…');
    std::size_t count = 0; // Taken from the two ends in turn.
    for (; count < text.size(); ++count) {
        width += face.advance(text[count % 2 == 0 ? count / 2 : text.size() - 1 - count / 2]);
        if (width > room) {
            return text.substr(0, count - count / 2) + U'…' + text.substr(text.size() - count / 2);
        }
    }
    return text;
}

void draw_letter(Image& image, const Typeface& face, char32_t letter, const Vec2& pen,
                 const Color& ink) {
    const double whole = std::floor(pen.x());
    Eigen::Vector2i size;
    Eigen::Vector2i offset;
    unsigned char* cover = stbtt_GetCodepointBitmapSubpixel(
        &face.font, face.scale, face.scale, static_cast<float>(pen.x() - whole), 0,
        static_cast<int>(letter), &size.x(), &size.y(), &offset.x(), &offset.y());
    for (int index = 0; cover != nullptr && index < size.prod(); ++index) {
        const int x = static_cast<int>(whole) + offset.x() + index % size.x();
        const int y = static_cast<int>(pen.y()) + offset.y() + index / size.x();
        if (x >= 0 && x < image.width && y >= 0 && y < image.height) {
            const Color below = pixel_at(image, x, y);
            set_pixel(image, x, y, below + (ink - below) * (cover[index] / 255.0));
        }
    }
    stbtt_FreeBitmap(cover, nullptr);
}

} // namespace

Vec2 room_in(int width, int height) {
    constexpr double filled = 0.94;
    return Vec2(width, height - 2 * std::min(label_height(width), height / 4)) * filled;
}

void paste(Image& sheet, const Image& cell, int left, int top) {
    const std::size_t row_bytes = static_cast<std::size_t>(cell.width) * 4;
    for (int row = 0; row < cell.height; ++row) {
        std::copy_n(&cell.rgba[row * row_bytes], row_bytes,
                    &sheet.rgba[pixel_offset(sheet, left, top + row)]);
    }
}

void draw_label(Image& image, std::string_view name, std::string_view detail) {
    const double line = label_height(image.width);
    Typeface face;
    stbtt_InitFont(&face.font, label_font(), 0);
    face.scale = stbtt_ScaleForPixelHeight(&face.font, static_cast<float>(0.72 * line));
    const bool is_light = dot(pixel_at(image, 0, 0).head<3>(), Vec3(0.3, 0.6, 0.1)) > 0.5;
    const Color ink = is_light ? Color(0.16, 0.18, 0.22, 1) : Color(0.74, 0.78, 0.85, 1);
    const double margin = 0.35 * line;
    const auto write = [&](std::string_view text, double baseline) {
        Vec2 pen(margin, baseline);
        const std::u32string letters = to_path(to_utf8(text)).u32string();
        for (const char32_t letter : fitted(face, letters, image.width - 2 * margin)) {
            draw_letter(image, face, letter, pen, ink);
            pen.x() += face.advance(letter);
        }
    };
    write(name, 0.85 * line);
    write(detail, image.height - margin);
}

} // namespace trailbake
