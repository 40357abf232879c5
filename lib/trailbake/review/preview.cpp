// Labelled pictures of a file: side by side on a sheet, or one after another in a GIF.

#include "trailbake/review/preview.h"

#include "trailbake/core/context.h"
#include "trailbake/review/picture/raster.h"

namespace trailbake {
namespace {

constexpr std::size_t sheet_columns = 4;
constexpr std::size_t most_cells = 1024;
constexpr int smallest_cell = 16;

/// Cuts the list short unless the user named the clips. Returns how many it left out.
std::size_t drop_unasked_clips(std::vector<ClipIndex>& clips, const PreviewOptions& options) {
    constexpr std::size_t most_clips = 8; // More would not be looked at in a code review.
    const std::size_t count = clips.size();
    clips.resize(options.clips.empty() ? std::min(count, most_clips) : count);
    return count - clips.size();
}

/// With the clip's name and the time; or, at rest, with what the file was baked from.
Image labelled(Image picture, const Poser& poser, double time) {
    const Json& metadata = *poser.file->metadata;
    if (poser.clip) {
        draw_label(picture, poser.name, fmt::format("{:.3f} s", time));
    } else {
        const std::string effect = text_or(metadata.value("name", Json()));
        draw_label(picture, text_or(metadata.value("clip", Json()), effect), "static");
    }
    return picture;
}

struct Grid {
    int columns = 1;
    int rows = 1;
    int width = 0; ///< Of the whole picture.
    int height = 0;
};

/// A shot is the moments of one clip, which share a view and a scale.
Grid choose_grid(std::size_t shots, std::size_t per_shot, const PreviewOptions& options) {
    const std::size_t cells = shots * per_shot;
    if (cells > most_cells) {
        fail("{} pictures is past the limit of {} on one sheet. Choose fewer with --clip or --at",
             cells, most_cells);
    }
    // Rows hold whole shots, and a sheet of many grows both ways.
    const std::size_t unit = shots == 1 ? 1 : per_shot;
    std::size_t columns = unit;
    while (columns < std::min(cells, sheet_columns) || 2 * columns * columns < cells) {
        columns += unit;
    }
    const auto across = static_cast<int>(columns);
    const auto down = static_cast<int>((cells + columns - 1) / columns);
    const int cell = std::min(across < 3 ? 640 : 400, limits::image_side / std::max(across, down));
    const auto [width, height] = options.size.value_or(
        cells == 1 ? std::array{1280, 800} : std::array{cell * across, cell * down});
    if (width < smallest_cell * across || height < smallest_cell * down ||
        std::max(width, height) > limits::image_side) {
        fail("--size {0}x{1} is out of range for this sheet. Give from {2}x{3} to {4}x{4}", width,
             height, smallest_cell * across, smallest_cell * down, limits::image_side);
    }
    return {across, down, width, height};
}

constexpr int frame_centiseconds = 4;
constexpr double frame_seconds = frame_centiseconds / 100.0;
/// Unless a speed is given, a film plays faster to stay within `usual_frames`.
constexpr double usual_frames = 125;
constexpr double most_frames = 500;

/// The frames of one clip.
struct Reel {
    Poser poser;
    std::vector<double> times;
    std::vector<Vec3> views;
    std::vector<ScreenBox> outlines;
};

/// `step` is seconds of the clip for each frame.
Reel plan_reel(const PlayedFile& file, ClipIndex clip, double step, const PreviewOptions& options) {
    constexpr double frames_in_turn = 75;
    Reel reel{make_poser(file, clip)};
    const Poser& poser = reel.poser;
    const Vec3 view =
        options.view ? *options.view : choose_view(pose_moments(poser, telling_times(poser, 8)));
    const double count = clip ? std::max(std::round(poser.duration / step), 1.0) : frames_in_turn;
    for (int frame = 0; frame < count; ++frame) {
        const double turn = clip ? 0 : 2 * std::numbers::pi * frame / count;
        reel.times.push_back(poser.duration * frame / count);
        reel.views.push_back(narrow(Eigen::AngleAxisd(turn, Vec3::UnitY()) * view));
    }
    reel.outlines.resize(reel.times.size());
    in_parallel(reel.times.size(), [&](std::size_t frame) {
        reel.outlines[frame] = outline_of(poser.at(reel.times[frame]), reel.views[frame]);
    });
    return reel;
}

/// Draws every `stride`th frame.
void add_frames(std::vector<Image>& frames, const Reel& reel, const PreviewOptions& options,
                const std::array<int, 2>& size, std::size_t stride) {
    constexpr std::size_t steadying = 8;
    const std::vector<Camera> cameras =
        frame_outlines(reel.outlines, reel.views.front(), room_in(size[0], size[1]),
                       reel.poser.clip ? steadying : 0);
    const std::size_t first = frames.size();
    frames.resize(first + (cameras.size() + stride - 1) / stride);
    in_parallel(frames.size() - first, [&](std::size_t drawn) {
        const std::size_t frame = drawn * stride;
        Camera camera = cameras[frame];
        camera.axes = view_axes(reel.views[frame]);
        const double time = reel.times[frame];
        Image picture = render(reel.poser.at(time), camera, size[0], size[1], options);
        frames[first + drawn] = labelled(std::move(picture), reel.poser, time);
    });
}

/// Against real time; 0 with no clip.
double choose_speed(const PlayedFile& file, const std::vector<ClipIndex>& clips,
                    std::optional<double> given) {
    if (!clips.front() && given) {
        fail("--speed has no effect: the file has no animation. Leave it out");
    }
    const double frames = sum_of(clips, [&](ClipIndex clip) {
        return clip ? file.scene.clips[*clip].duration / frame_seconds : 0;
    }); // In real time.
    if (given && frames / *given > most_frames) {
        fail("--speed {:g} is past the limit of {} frames. Give at least {:g}, or fewer clips",
             *given, most_frames, std::ceil(100 * frames / most_frames) / 100);
    }
    constexpr double usual_speed = 0.5; // A slash would otherwise be over in five frames.
    return clips.front() ? given.value_or(std::max(usual_speed, frames / usual_frames)) : 0;
}

} // namespace

Sheet contact_sheet(const PlayedFile& file, const PreviewOptions& options) {
    if (options.speed) {
        fail("--speed has no effect on a sheet. Write a .gif");
    }
    std::vector<ClipIndex> clips = or_at_rest(clips_to_show(file, options));
    const std::size_t left_out = drop_unasked_clips(clips, options);
    const bool is_pose =
        clips.size() == 1 && (!clips[0] || file.scene.clips[*clips[0]].duration == 0);
    const std::vector<double> given = is_pose ? std::vector{0.0} : options.times;
    const std::size_t usual_count = clips.size() == 1 ? 2 * sheet_columns : sheet_columns;
    const std::size_t count = given.empty() ? usual_count : given.size();
    const Grid grid = choose_grid(clips.size(), count, options);
    Sheet sheet{blank_image(grid.width, grid.height, true), left_out};
    constexpr int gap = 2;
    const int across = (grid.width + gap) / grid.columns;
    const int down = (grid.height + gap) / grid.rows;
    in_parallel(clips.size(), [&](std::size_t shot) {
        const Poser poser = make_poser(file, clips[shot]);
        const std::vector<double> times = given.empty() ? telling_times(poser, count) : given;
        const std::vector<Moment> moments = pose_moments(poser, times);
        const Vec3 view = options.view ? *options.view : choose_view(moments);
        const auto outlines =
            mapped(moments, [&](const Moment& moment) { return outline_of(moment, view); });
        const auto cameras = frame_outlines(outlines, view, room_in(across - gap, down - gap));
        in_parallel(count, [&](std::size_t index) {
            Image cell = render(moments[index], cameras[index], across - gap, down - gap, options);
            const auto place = static_cast<int>(shot * count + index);
            paste(sheet.image, labelled(std::move(cell), poser, times[index]),
                  place % grid.columns * across, place / grid.columns * down);
        });
    });
    return sheet;
}

Film make_film(const PlayedFile& file, PreviewOptions options) {
    constexpr int smallest_side = 16;
    constexpr int largest_side = 1920;
    std::array<int, 2> size = options.size.value_or(std::array{560, 420});
    if (std::ranges::min(size) < smallest_side || std::ranges::max(size) > largest_side) {
        fail("--size {}x{} is out of range for a GIF. Give sides from {} to {}", size[0], size[1],
             smallest_side, largest_side);
    }
    if (!options.times.empty()) {
        fail("--at has no effect on a GIF, which plays whole clips. Leave it out, or write a .png");
    }
    options.background = options.background.value_or(film_ground);
    std::vector<ClipIndex> clips = or_at_rest(clips_to_show(file, options));
    Film film{.clips_left_out = drop_unasked_clips(clips, options)};
    film.speed = choose_speed(file, clips, options.speed);
    const std::vector<Reel> reels = mapped_in_parallel(clips, [&](ClipIndex clip) {
        return plan_reel(file, clip, film.speed * frame_seconds, options);
    });
    constexpr double most_bytes = 2e6;
    const double count = sum_of(reels, [](const Reel& reel) { return reel.times.size(); });
    // A few frames tell the size first, so that all of them are seldom drawn twice.
    for (std::size_t stride = options.size ? 1 : 12;; stride = 1) {
        std::vector<Image> frames;
        for (const Reel& reel : reels) {
            add_frames(frames, reel, options, size, stride);
        }
        film.size = size;
        film.gif = encode_gif(frames, frame_centiseconds);
        const double excess = static_cast<double>(film.gif.size()) * count /
                              static_cast<double>(frames.size()) / most_bytes;
        if (options.size || excess <= 1 || size[1] == smallest_side) {
            if (stride == 1) {
                return film;
            }
            continue;
        }
        // The bytes grow more slowly than the pixels, and faster than a side.
        for (int& side : size) {
            side = std::max(static_cast<int>(side * 0.97 / std::pow(excess, 0.65)), smallest_side);
        }
    }
}

} // namespace trailbake
