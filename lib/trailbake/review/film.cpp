#include "trailbake/core/context.h"
#include "trailbake/review/picture/cells.h"
#include "trailbake/review/picture/encode.h"
#include "trailbake/review/picture/raster.h"
#include "trailbake/review/preview.h"

namespace trailbake {
namespace {

constexpr int frame_centiseconds = 4;
constexpr double frame_seconds = frame_centiseconds / 100.0;
/// Unless a speed is given, a film plays faster to stay within `usual_frames`.
constexpr double usual_frames = 125;
constexpr double most_frames = 500;

/// The frames of one clip.
struct Reel {
    ClipIndex clip;
    std::function<Moment(double)> pose;
    std::vector<double> times;
    std::vector<Vec3> views;
    std::vector<ScreenBox> outlines;
};

/// `step` is seconds of the clip for each frame.
Reel plan_reel(const PlayedFile& file, ClipIndex clip, double step, const PreviewOptions& options) {
    constexpr double frames_in_turn = 75;
    Reel reel{clip, make_poser(file, clip)};
    const double duration = clip ? file.scene.clips[*clip].duration : 0;
    const Vec3 view =
        options.view ? *options.view
                     : choose_view(pose_moments(
                           file, clip, clip ? telling_times(file, *clip, 8) : std::vector{0.0}));
    const double count = clip ? std::max(std::round(duration / step), 1.0) : frames_in_turn;
    for (int frame = 0; frame < count; ++frame) {
        const double turn = clip ? 0 : 2 * std::numbers::pi * frame / count;
        reel.times.push_back(duration * frame / count);
        reel.views.push_back(narrow(Eigen::AngleAxisd(turn, Vec3::UnitY()) * view));
    }
    reel.outlines.resize(reel.times.size());
    in_parallel(reel.times.size(), [&](std::size_t frame) {
        reel.outlines[frame] = outline_of(reel.pose(reel.times[frame]), reel.views[frame]);
    });
    return reel;
}

/// Draws every `stride`th frame.
void add_frames(std::vector<Image>& frames, const PlayedFile& file, const Reel& reel,
                const PreviewOptions& options, const std::array<int, 2>& size, std::size_t stride) {
    constexpr std::size_t steadying = 8;
    const std::vector<Camera> cameras = frame_outlines(
        reel.outlines, reel.views.front(), room_in(size[0], size[1]), reel.clip ? steadying : 0);
    const std::size_t first = frames.size();
    frames.resize(first + (cameras.size() + stride - 1) / stride);
    in_parallel(frames.size() - first, [&](std::size_t drawn) {
        const std::size_t frame = drawn * stride;
        Camera camera = cameras[frame];
        camera.axes = view_axes(reel.views[frame]);
        const double time = reel.times[frame];
        frames[first + drawn] = labelled_picture(
            file, reel.clip, time, render(reel.pose(time), camera, size[0], size[1], options));
    });
}

/// Against real time; 0 with no clip.
double choose_speed(const PlayedFile& file, const std::vector<std::size_t>& clips,
                    std::optional<double> given) {
    if (clips.empty() && given) {
        fail("--speed has no effect: the file has no animation. Leave it out");
    }
    const double frames = sum_of(clips, [&](std::size_t clip) {
        return file.scene.clips[clip].duration / frame_seconds;
    }); // In real time.
    if (given && frames / *given > most_frames) {
        fail("--speed {:g} is past the limit of {} frames. Give at least {:g}, or fewer clips",
             *given, most_frames, std::ceil(100 * frames / most_frames) / 100);
    }
    constexpr double usual_speed = 0.5; // A slash would otherwise be over in five frames.
    return clips.empty() ? 0 : given.value_or(std::max(usual_speed, frames / usual_frames));
}

} // namespace

Film make_film(const PlayedFile& file, const PreviewOptions& given) {
    constexpr int smallest_side = 16;
    constexpr int largest_side = 1920;
    std::array<int, 2> size = given.size.value_or(std::array{560, 420});
    if (std::ranges::min(size) < smallest_side || std::ranges::max(size) > largest_side) {
        fail("--size {}x{} is out of range for a GIF. Give sides from {} to {}", size[0], size[1],
             smallest_side, largest_side);
    }
    if (!given.times.empty()) {
        fail("--at has no effect on a GIF, which plays whole clips. Leave it out, or write a .png");
    }
    PreviewOptions options = given;
    options.background = given.background.value_or(film_ground);
    std::vector<std::size_t> clips = clips_to_show(file, options);
    Film film;
    if (options.clips.empty() && clips.size() > most_unasked_clips) {
        film.clips_left_out = clips.size() - most_unasked_clips;
        clips.resize(most_unasked_clips);
    }
    film.speed = choose_speed(file, clips, options.speed);
    std::vector<Reel> reels;
    for (std::size_t index = 0; index < std::max<std::size_t>(clips.size(), 1); ++index) {
        reels.push_back(plan_reel(file, clips.empty() ? ClipIndex() : clips[index],
                                  film.speed * frame_seconds, options));
    }
    constexpr double most_bytes = 2e6;
    const double count = sum_of(reels, [](const Reel& reel) { return reel.times.size(); });
    // A few frames tell the size first, so that all of them are seldom drawn twice.
    for (std::size_t stride = given.size ? 1 : 12;; stride = 1) {
        std::vector<Image> frames;
        for (const Reel& reel : reels) {
            add_frames(frames, file, reel, options, size, stride);
        }
        film.size = size;
        film.gif = encode_gif(frames, frame_centiseconds);
        const double excess = static_cast<double>(film.gif.size()) * count /
                              static_cast<double>(frames.size()) / most_bytes;
        if (given.size || excess <= 1 || size[1] == smallest_side) {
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
