#include "trailbake/core/context.h"
#include "trailbake/core/limits.h"
#include "trailbake/review/picture/cells.h"
#include "trailbake/review/picture/raster.h"
#include "trailbake/review/preview.h"

namespace trailbake {
namespace {

constexpr std::size_t sheet_columns = 4;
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
    std::vector<std::size_t> clips = clips_to_show(file, options);
    if (clips.empty()) {
        return {{std::nullopt, {0}}};
    }
    const std::size_t count = clips.size() == 1 ? 2 * sheet_columns : sheet_columns;
    if (clips.size() == 1 && file.scene.clips[clips[0]].duration == 0) {
        return {{clips[0], {0}}};
    }
    if (options.clips.empty()) {
        clips.resize(std::min(clips.size(), most_unasked_clips));
    }
    return mapped_in_parallel(clips, [&](std::size_t clip) {
        return Shot{clip, options.times.empty() ? telling_times(file, clip, count) : options.times};
    });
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

std::vector<Image> draw_shot(const PlayedFile& file, const Shot& shot,
                             const PreviewOptions& options, int width, int height) {
    const std::vector<Moment> moments = pose_moments(file, shot.clip, shot.times);
    const Vec3 view = options.view ? *options.view : choose_view(moments);
    const auto outlines =
        mapped(moments, [&](const Moment& moment) { return outline_of(moment, view); });
    const std::vector<Camera> cameras = frame_outlines(outlines, view, room_in(width, height));
    std::vector<Image> cells(moments.size());
    in_parallel(cells.size(), [&](std::size_t index) {
        cells[index] =
            labelled_picture(file, shot.clip, shot.times[index],
                             render(moments[index], cameras[index], width, height, options));
    });
    return cells;
}

} // namespace

Sheet contact_sheet(const PlayedFile& file, const PreviewOptions& options) {
    if (options.speed) {
        fail("--speed has no effect on a sheet. Write a .gif");
    }
    const std::vector<Shot> shots = choose_shots(file, options);
    const Grid grid = choose_grid(shots, options);
    Sheet sheet{blank_sheet(grid.width, grid.height)};
    if (shots.front().clip) {
        sheet.clips_left_out = clips_to_show(file, options).size() - shots.size();
    }
    constexpr int gap = 2;
    const int across = (grid.width + gap) / grid.columns;
    const int down = (grid.height + gap) / grid.rows;
    in_parallel(shots.size(), [&](std::size_t index) {
        auto place = static_cast<int>(index * shots.front().times.size());
        for (const Image& cell : draw_shot(file, shots[index], options, across - gap, down - gap)) {
            paste(sheet.image, cell, place % grid.columns * across, place / grid.columns * down);
            ++place;
        }
    });
    return sheet;
}

} // namespace trailbake
