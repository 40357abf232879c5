#include "trailbake/review/picture/cells.h"

#include "trailbake/core/fail.h"

#include <nlohmann/json.hpp>

namespace trailbake {
namespace {

/// What a file that does not move was baked from.
std::string still_name(const PlayedFile& file) {
    for (const char* key : {"clip", "name"}) {
        if (file.metadata->contains(key) && file.metadata->at(key).is_string()) {
            return file.metadata->at(key).get<std::string>();
        }
    }
    return "";
}

} // namespace

Vec2 room_in(int width, int height) {
    constexpr double filled = 0.94;
    return Vec2(width, height - 2 * std::min(label_height(width), height / 4)) * filled;
}

Image labelled_picture(const PlayedFile& file, ClipIndex clip, double time, Image picture) {
    draw_label(picture, clip ? file.scene.clips[*clip].name : still_name(file),
               clip ? fmt::format("{:.3f} s", time) : "static");
    return picture;
}

Image blank_sheet(int width, int height) {
    Image sheet = blank_image(width, height);
    for (std::size_t alpha = 3; alpha < sheet.rgba.size(); alpha += 4) {
        sheet.rgba[alpha] = 255;
    }
    return sheet;
}

void paste(Image& sheet, const Image& cell, int left, int top) {
    const std::size_t row_bytes = static_cast<std::size_t>(cell.width) * 4;
    for (int row = 0; row < cell.height; ++row) {
        std::copy_n(&cell.rgba[row * row_bytes], row_bytes,
                    &sheet.rgba[pixel_offset(sheet, left, top + row)]);
    }
}

} // namespace trailbake
