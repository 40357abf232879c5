#include "trailbake/review/sheet.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"
#include "trailbake/review/picture/label.h"
#include "trailbake/review/picture/moments.h"
#include "trailbake/review/picture/raster.h"

#include <nlohmann/json.hpp>

namespace trailbake {
namespace {

constexpr std::size_t sheet_columns = 4;
constexpr std::size_t most_unasked_clips = 8; // More would not be read in a code review.
constexpr std::size_t most_cells = 1024;
constexpr int smallest_cell = 16;

/// The moments of one clip, which share a view and a scale.
struct Shot {
    ClipIndex clip;
    std::vector<double> times;
};

struct Grid {
    int columns = 1;
    int rows = 1;
    int width = 0; ///< Of the whole picture.
    int height = 0;
};

std::vector<Shot> choose_shots(const PlayedFile& file, const PreviewOptions& options) {
    const std::vector<std::size_t> clips = clips_to_show(file, options);
    if (clips.empty()) {
        return {{std::nullopt, {0}}};
    }
    const std::size_t count = clips.size() == 1 ? 2 * sheet_columns : sheet_columns;
    std::vector<Shot> shots;
    for (const std::size_t clip : clips) {
        Shot shot{clip, options.times.empty() ? telling_times(file, clip, count) : options.times};
        if (clips.size() == 1 && file.scene.clips[clip].duration == 0) {
            shot.times = {0};
        }
        shots.push_back(std::move(shot));
        if (options.clips.empty() && shots.size() == most_unasked_clips) {
            break;
        }
    }
    return shots;
}

/// Every shot has as many times.
Grid choose_grid(const std::vector<Shot>& shots, const PreviewOptions& options) {
    const std::size_t per_shot = shots.front().times.size();
    const std::size_t cells = shots.size() * per_shot;
    if (cells > most_cells) {
        fail("{} pictures is past the limit of {} on one sheet. Choose fewer with --clip or --at",
             cells, most_cells);
    }
    // Rows hold whole shots, and a sheet of many grows both ways.
    const std::size_t unit = shots.size() == 1 ? 1 : per_shot;
    std::size_t columns = unit;
    while (columns < std::min(cells, sheet_columns) || 2 * columns * columns < cells) {
        columns += unit;
    }
    Grid grid{static_cast<int>(columns), static_cast<int>((cells + columns - 1) / columns)};
    const int cell = std::min(grid.columns < 3 ? 640 : 400,
                              limits::image_side / std::max(grid.columns, grid.rows));
    const std::array<int, 2> size = options.size.value_or(
        cells == 1 ? std::array{1280, 800} : std::array{cell * grid.columns, cell * grid.rows});
    grid.width = size[0];
    grid.height = size[1];
    if (grid.width < smallest_cell * grid.columns || grid.height < smallest_cell * grid.rows ||
        std::max(grid.width, grid.height) > limits::image_side) {
        fail("--size {0}x{1} is out of range for this sheet. Give from {2}x{3} to {4}x{4}",
             grid.width, grid.height, smallest_cell * grid.columns, smallest_cell * grid.rows,
             limits::image_side);
    }
    return grid;
}

void paste(Image& sheet, const Image& cell, int left, int top) {
    const std::size_t row_bytes = static_cast<std::size_t>(cell.width) * 4;
    for (int row = 0; row < cell.height; ++row) {
        const std::size_t first = static_cast<std::size_t>(top + row) * sheet.width + left;
        std::copy_n(&cell.rgba[row * row_bytes], row_bytes, &sheet.rgba[first * 4]);
    }
}

/// What a file that does not move was baked from.
std::string still_name(const PlayedFile& file) {
    for (const char* key : {"clip", "name"}) {
        if (file.metadata->contains(key) && file.metadata->at(key).is_string()) {
            return file.metadata->at(key).get<std::string>();
        }
    }
    return "";
}

std::vector<Image> draw_shot(const PlayedFile& file, const Shot& shot,
                             const PreviewOptions& options, int width, int height) {
    const std::vector<Moment> moments = pose_moments(file, shot.clip, shot.times);
    const double label = std::min(label_height({width, height}), height / 4);
    constexpr double filled = 0.94; // The rest is margin.
    const std::vector<Camera> cameras =
        frame_moments(moments, options.view ? *options.view : choose_view(moments),
                      Vec2(width, height - 2 * label) * filled);
    std::vector<Image> cells;
    cells.reserve(moments.size());
    for (std::size_t index = 0; index < moments.size(); ++index) {
        cells.push_back(render(moments[index], cameras[index], width, height, options.wireframe));
        if (shot.clip) {
            draw_label(cells.back(), file.scene.clips[*shot.clip].name,
                       fmt::format("{:.3f} s", shot.times[index]));
        } else {
            draw_label(cells.back(), still_name(file), "static");
        }
    }
    return cells;
}

} // namespace

Sheet contact_sheet(const PlayedFile& file, const PreviewOptions& options) {
    const std::vector<Shot> shots = choose_shots(file, options);
    const Grid grid = choose_grid(shots, options);
    Sheet sheet{blank_image(grid.width, grid.height)};
    if (shots.front().clip) {
        sheet.clips_left_out = clips_to_show(file, options).size() - shots.size();
    }
    for (std::size_t alpha = 3; alpha < sheet.image.rgba.size(); alpha += 4) {
        sheet.image.rgba[alpha] = 255;
    }
    constexpr int gap = 2;
    const int across = (grid.width + gap) / grid.columns;
    const int down = (grid.height + gap) / grid.rows;
    int place = 0;
    for (const Shot& shot : shots) {
        for (const Image& cell : draw_shot(file, shot, options, across - gap, down - gap)) {
            paste(sheet.image, cell, place % grid.columns * across, place / grid.columns * down);
            ++place;
        }
    }
    return sheet;
}

} // namespace trailbake
