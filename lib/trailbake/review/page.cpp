#include "trailbake/core/context.h"
#include "trailbake/core/text.h"
#include "trailbake/review/page/model.h"
#include "trailbake/review/picture/camera.h"
#include "trailbake/review/preview.h"

namespace trailbake {
namespace {

Box drawn_box(const Moment& moment) {
    Box box;
    for (const PosedPart& posed : moment) {
        for_drawn_triangles(posed, [&](const auto& corners) {
            box.extend(posed.positions[corners[0]]).extend(posed.positions[corners[1]]);
        });
    }
    return box;
}

/// A `Frame` of page/data.js.
Json frame_json(const Box& box) {
    return {{"centre", to_json(box.isEmpty() ? Vec3::Zero() : Vec3(box.center()))},
            {"radius", box.isEmpty() ? 1 : box.diagonal().norm() / 2}};
}

/// A `Shot` of page/data.js: a clip, with where to look while it plays.
Json page_shot(const PlayedFile& file, ClipIndex clip, const PreviewOptions& options) {
    constexpr std::size_t framed_moments = 9;
    const std::vector<double> times =
        clip ? telling_times(file, *clip, framed_moments) : std::vector{0.0};
    const std::vector<Moment> moments = pose_moments(file, clip, times);
    Box whole;
    Box largest;
    double largest_time = 0;
    for (std::size_t index = 0; index < moments.size(); ++index) {
        const Box box = drawn_box(moments[index]);
        whole.extend(box);
        if (!box.isEmpty() &&
            (largest.isEmpty() || box.diagonal().norm() > largest.diagonal().norm())) {
            largest = box;
            largest_time = times[index];
        }
    }
    Json shot{{"name", clip ? file.scene.clips[*clip].name : ""},
              {"animation", clip ? Json(*clip) : Json()},
              {"duration", clip ? file.scene.clips[*clip].duration : 0},
              {"time", options.times.empty() ? times[times.size() / 2] : options.times.front()},
              {"view", to_json(options.view ? *options.view : choose_view(moments))},
              {"whole", frame_json(whole)},
              {"near", frame_json(largest)},
              {"nearTime", largest_time},
              {"effects", Json::array()}};
    for (const BakedClip& baked : baked_clips(*file.metadata)) {
        if (!clip || baked.name == file.scene.clips[*clip].name || baked.name.empty()) {
            shot["effects"].push_back(
                {{"name", baked.effect->value("name", Json(""))},
                 {"part", part_name(baked)},
                 {"counts", baked.effect->value("counts", Json::object())},
                 {"error", baked.figures->value(Json::json_pointer("/error/distance"), Json())},
                 {"windows", baked.figures->value("windows", Json::array())}});
        }
    }
    return shot;
}

/// The baked clips, and then the rest of a character's, where the effect should be gone.
std::vector<std::size_t> page_clips(const PlayedFile& file, const PreviewOptions& options) {
    std::vector<std::size_t> clips = clips_to_show(file, options);
    const auto is_other = [&](std::size_t clip) {
        return options.clips.empty() && !contains(clips, clip);
    };
    append(clips, filtered(tabulate(file.scene.clips.size(), std::identity()), is_other));
    return clips;
}

/// JSON in which no name from a file can end the script element around it.
std::string json_for_html(const Json& value) {
    std::string text = format_json_line(value);
    replace_all(text, "<", "\\u003c");
    return text;
}

} // namespace

Bytes preview_page(const PlayedFile& file, const PreviewOptions& options,
                   const std::vector<std::string>& hidden, const std::vector<std::string>& notes) {
    Bytes page = page_template();
    if (page.empty()) {
        fail("the HTML preview is off in this build. Write a .png, or build again with Node.js and "
             "npm installed and -DTRAILBAKE_HTML_PREVIEW=ON");
    }
    if (options.size) {
        fail("--size has no effect on a page, which fills its window. Leave it out");
    }
    if (options.times.size() > 1) {
        fail("--at has {} times, and a page starts at one. Give one", options.times.size());
    }
    std::vector<Json> shots = mapped_in_parallel(page_clips(file, options), [&](std::size_t clip) {
        return page_shot(file, clip, options);
    });
    if (shots.empty()) {
        shots.push_back(page_shot(file, std::nullopt, options));
    }
    const Json data{{"title", to_text(file.scene.path.filename())},
                    {"shots", shots},
                    {"paused", !options.times.empty()},
                    {"wireframe", options.wireframe},
                    {"speed", options.speed.value_or(1)},
                    {"background", options.background ? to_json(*options.background) : Json()},
                    {"hidden", hidden},
                    {"plays", !file.reveals.empty()},
                    {"notes", notes},
                    {"metadata", format_json(*file.metadata)},
                    {"glb", to_base64(standalone_glb(file))}};
    constexpr std::string_view mark = "@DATA@";
    return page.replace(page.find(mark), mark.size(), json_for_html(data));
}

} // namespace trailbake
