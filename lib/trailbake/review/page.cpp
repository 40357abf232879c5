#include "trailbake/review/page.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"
#include "trailbake/review/page/model.h"
#include "trailbake/review/page/template.h"
#include "trailbake/review/picture/moments.h"

#include <nlohmann/json.hpp>

namespace trailbake {
namespace {

/// A `Shot` of page/data.js: a clip, with where to look while it plays.
Json page_shot(const PlayedFile& file, ClipIndex clip, const PreviewOptions& options) {
    constexpr std::size_t framed_moments = 9;
    const std::vector<double> times =
        clip ? telling_times(file, *clip, framed_moments) : std::vector{0.0};
    const std::vector<Moment> moments = pose_moments(file, clip, times);
    Box box;
    for (const Moment& moment : moments) {
        for (const PosedPart& posed : moment) {
            for_drawn_triangles(posed, [&](const auto& corners) {
                for (const std::uint32_t corner : corners) {
                    box.extend(posed.positions[corner]);
                }
            });
        }
    }
    if (box.isEmpty()) {
        box = Box(-Vec3::Ones(), Vec3::Ones());
    }
    return {{"name", clip ? file.scene.clips[*clip].name : ""},
            {"animation", clip ? Json(*clip) : Json()},
            {"duration", clip ? file.scene.clips[*clip].duration : 0},
            {"time", options.times.empty() ? times[times.size() / 2] : options.times.front()},
            {"view", to_json(options.view ? *options.view : choose_view(moments))},
            {"centre", to_json(Vec3(box.center()))},
            {"radius", box.diagonal().norm() / 2}};
}

/// The baked clips, and then the rest of a character's, where the effect should be gone.
std::vector<std::size_t> page_clips(const PlayedFile& file, const PreviewOptions& options) {
    std::vector<std::size_t> clips = clips_to_show(file, options);
    std::vector<bool> offered(file.scene.clips.size(), !options.clips.empty());
    for (const std::size_t clip : clips) {
        offered[clip] = true;
    }
    for (std::size_t clip = 0; clip < offered.size(); ++clip) {
        if (!offered[clip]) {
            clips.push_back(clip);
        }
    }
    return clips;
}

/// JSON in which no name from a file can end the script element around it.
std::string json_for_html(const Json& value) {
    std::string text;
    for (const char letter : format_json_line(value)) {
        if (letter == '<') {
            text += "\\u003c";
        } else {
            text += letter;
        }
    }
    return text;
}

} // namespace

Bytes preview_page(const PlayedFile& file, const PreviewOptions& options) {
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
    Json shots = Json::array();
    for (const std::size_t clip : page_clips(file, options)) {
        shots.push_back(page_shot(file, clip, options));
    }
    if (shots.empty()) {
        shots.push_back(page_shot(file, std::nullopt, options));
    }
    const Json data{{"title", to_text(file.scene.path.filename())},
                    {"shots", shots},
                    {"paused", !options.times.empty()},
                    {"wireframe", options.wireframe},
                    {"metadata", format_json(*file.metadata)},
                    {"glb", to_base64(standalone_glb(file))}};
    constexpr std::string_view mark = "@DATA@";
    return page.replace(page.find(mark), mark.size(), json_for_html(data));
}

} // namespace trailbake
