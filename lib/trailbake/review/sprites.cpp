#include "trailbake/core/context.h"
#include "trailbake/review/picture/raster.h"
#include "trailbake/review/preview.h"

namespace trailbake {
namespace {

/// One animation of the sheet: `count` frames from the clip's frame `first`.
struct SpriteRun {
    std::string name;
    Poser poser;
    int first = 0;
    int count = 0;
};

/// Leaves out the empty frames at each end, and widens `outline` by the others.
void trim_run(SpriteRun& run, ScreenBox& outline, const Vec3& view, double fps, int room) {
    // The frame at a clip's end would be the first of a loop again.
    const double frames = std::max(std::ceil(run.poser.duration * fps - 0.01), 1.0);
    for (int frame = 0; frame < frames && run.count <= room; ++frame) {
        if (const ScreenBox own = outline_of(run.poser.at(frame / fps), view); !own.isEmpty()) {
            run.first = run.count == 0 ? frame : run.first;
            run.count = frame - run.first + 1;
            outline.extend(own);
        }
    }
}

/// What shows of white behind a pixel is its transparency. So glow and added light get an alpha
/// too.
Image draw_sprite(const Moment& moment, const Camera& camera, const SpriteOptions& options) {
    const auto on = [&](double ground) {
        return render(moment, camera, options.cell[0], options.cell[1],
                      {.background = Color(ground, ground, ground, 1)});
    };
    Image sprite = on(0);
    const Image on_white = on(1);
    for (int y = 0; y < sprite.height; ++y) {
        for (int x = 0; x < sprite.width; ++x) {
            const Vec3 light = pixel_at(sprite, x, y).head<3>();
            const double alpha = 1 - (pixel_at(on_white, x, y).head<3>() - light).minCoeff();
            const double kept = options.pixel_art ? std::round(alpha + 0.15) : alpha;
            const Vec3 color = kept > 0.002 ? Vec3(light / alpha) : Vec3::Zero();
            set_pixel(sprite, x, y, {color.x(), color.y(), color.z(), kept});
        }
    }
    return sprite;
}

} // namespace

SpriteSheet make_sprites(PlayedFile file, const SpriteOptions& options, const Path& image_name) {
    std::erase_if(file.parts, [](const Primitive& part) { return !part.effect; });
    file = with_reveals(std::move(file));
    const int width = options.cell[0];
    const int height = options.cell[1];
    const std::string stem = to_text(image_name.stem());
    std::vector<SpriteRun> runs;
    std::vector<Moment> telling;
    for (const ClipIndex& clip : or_at_rest(clips_to_show(file, options.preview))) {
        runs.push_back({clip ? file.scene.clips[*clip].name : stem, make_poser(file, clip)});
        append(telling, pose_moments(runs.back().poser, telling_times(runs.back().poser, 4)));
    }
    const Vec3 view = options.preview.view ? *options.preview.view : choose_view(telling);
    const int room = (limits::image_side / width) * (limits::image_side / height);
    ScreenBox outline;
    std::vector<std::pair<const SpriteRun*, int>> frames;
    for (SpriteRun& run : runs) {
        trim_run(run, outline, view, options.fps, room);
        if (std::ssize(frames) + run.count > room) {
            fail("over {} frames of {}x{} are past the limit of {} pixels a side. Give a smaller "
                 "--cell or --fps, or one --clip",
                 room, width, height, limits::image_side);
        }
        for (int frame = 0; frame < run.count; ++frame) {
            frames.emplace_back(&run, frame);
        }
    }
    if (frames.empty()) {
        fail("nothing shows on any frame. Give a higher --fps, or another --clip");
    }
    // A clear border holds the halo, and keeps a filtered frame from its neighbours.
    const bool glows = std::ranges::any_of(
        file.parts, [](const Primitive& part) { return part.surface.glow > 1; });
    const int border = glows ? 1 + 2 * halo_radius(std::min(width, height)) : 1;
    const Camera camera =
        frame_outlines({outline}, view, Vec2(width - 2 * border, height - 2 * border))[0];
    const auto count = static_cast<int>(frames.size());
    const int columns =
        std::clamp(static_cast<int>(std::ceil(std::sqrt(1.0 * count * height / width))),
                   1 + (count - 1) / (limits::image_side / height),
                   std::min(count, limits::image_side / width));
    SpriteSheet sheet{blank_image(columns * width, (count + columns - 1) / columns * height)};
    in_parallel(frames.size(), [&](std::size_t place) {
        const auto& [run, frame] = frames[place];
        const auto index = static_cast<int>(place);
        paste(sheet.image,
              draw_sprite(run->poser.at((run->first + frame) / options.fps), camera, options),
              index % columns * width, index / columns * height);
    });
    if (options.pixel_art) {
        constexpr std::size_t pixel_art_colors = 16;
        reduce_colors(sheet.image, pixel_art_colors);
    }

    const Vec2 origin = camera.centre * camera.pixels_per_metre;
    const Json pivot{{"x", 0.5 - origin.x() / width}, {"y", 0.5 + origin.y() / height}};
    const auto rectangle = [&](int x, int y) {
        return Json{{"x", x}, {"y", y}, {"w", width}, {"h", height}};
    };
    Json::object_t cells;
    Json animations;
    Json starts;
    for (int index = 0; index < count; ++index) {
        const SpriteRun& run = *frames[index].first;
        // Engines keep the frames of all sheets in one table.
        const std::string name =
            fmt::format("{}/{}_{:03}.png", stem, run.name, frames[index].second);
        cells.emplace_back(
            name, Json{{"frame", rectangle(index % columns * width, index / columns * height)},
                       {"rotated", false},
                       {"trimmed", false},
                       {"spriteSourceSize", rectangle(0, 0)},
                       {"sourceSize", {{"w", width}, {"h", height}}},
                       {"pivot", pivot},
                       {"anchor", pivot}});
        animations[run.name].push_back(name);
        starts[run.name] = run.first / options.fps;
    }
    sheet.atlas = {{"frames", std::move(cells)},
                   {"animations", animations},
                   {"meta",
                    {{"app", "trailbake"},
                     {"image", to_text(image_name)},
                     {"format", "RGBA8888"},
                     {"size", {{"w", sheet.image.width}, {"h", sheet.image.height}}},
                     {"scale", "1"},
                     {"fps", options.fps},
                     {"starts", starts},
                     {"pixels_per_metre", camera.pixels_per_metre}}}};
    return sheet;
}

bool is_our_atlas(const Bytes& bytes) {
    const Json atlas = parse_json(bytes);
    const Json::json_pointer app("/meta/app");
    return atlas.contains(app) && atlas.at(app) == "trailbake";
}

} // namespace trailbake
