#include "trailbake/review/diff_report.h"

#include "trailbake/core/fail.h"
#include "trailbake/review/picture/cells.h"
#include "trailbake/review/picture/encode.h"
#include "trailbake/review/picture/label.h"
#include "trailbake/review/picture/moments.h"
#include "trailbake/review/picture/raster.h"

namespace trailbake {
namespace {

/// Names from a file stay text, whatever marks they hold.
std::string markdown_text(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        if (std::string_view("\\`*_[]<>|~&#!$@:").find(letter) != std::string_view::npos) {
            escaped += '\\';
        }
        escaped += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
    return escaped;
}

std::string markdown_link(std::string_view name) {
    std::string link;
    for (const char letter : name) {
        const auto byte = static_cast<unsigned char>(letter);
        const bool is_plain = byte < 128 && (std::isalnum(byte) != 0 || letter == '.' ||
                                             letter == '-' || letter == '_');
        link += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
    }
    return link;
}

/// The last line of a report. Git may change its line ends, which is no edit.
std::string seal_of(std::string text) {
    std::erase(text, '\r');
    return fmt::format("<!-- trailbake {} -->", content_hash(text));
}

/// They count from 1.
Path picture_path(const Path& report, std::size_t number) {
    return report.parent_path() / to_path(fmt::format("{}-{}.png", to_text(report.stem()), number));
}

std::string picture_line(const Path& picture) {
    return fmt::format("![Before and after]({})", markdown_link(to_text(picture.filename())));
}

/// One side of a changed file; empty if it is missing or has nothing to draw.
std::optional<PlayedFile> load_side(const Path& compared, const std::string& name) {
    const Path path = std::filesystem::is_directory(compared) ? compared / to_path(name) : compared;
    if (!std::filesystem::exists(path)) {
        return std::nullopt;
    }
    try {
        return load_played_file(path);
    } catch (const Error&) {
        return std::nullopt; // Samples, or a file on one side only, which the comparison never
                             // read.
    }
}

using Sides = std::array<std::optional<PlayedFile>, 2>;

/// The clip of this name, or the one that shows a change to the whole file.
ClipIndex clip_named(const PlayedFile& file, const std::string& name) {
    const std::vector<Clip>& clips = file.scene.clips;
    const auto found = std::ranges::find(clips, name, &Clip::name);
    if (found != clips.end()) {
        return found - clips.begin();
    }
    return clips.size() == 1 || (name.empty() && !clips.empty())
               ? ClipIndex(clips_to_show(file, {}).front())
               : std::nullopt;
}

/// Both sides through one camera: as near to `worst` as the effect shows well.
Image before_and_after(const Sides& sides, const std::string& name, std::optional<double> worst) {
    std::optional<double> time;
    constexpr int width = 480;
    constexpr int height = 400;
    std::array<ClipIndex, 2> clips;
    std::vector<Moment> moments(2);
    for (std::size_t side = 0; side < 2; ++side) {
        if (const std::optional<PlayedFile>& file = sides[side]; file && !file->parts.empty()) {
            clips[side] = clip_named(*file, name);
            if (clips[side] && !time) {
                const std::vector<double> times = telling_times(*file, *clips[side], 3);
                time = std::ranges::min(times, {}, [&](double each) {
                    return std::abs(each - worst.value_or(times[1]));
                });
            }
            moments[side] = make_poser(*file, clips[side])(time.value_or(0));
        }
    }
    const Vec3 view = choose_view(moments);
    const Outline both = outline_of(moments[0], view).merged(outline_of(moments[1], view));
    const Camera camera = frame_outlines({both}, view, room_in(width, height)).front();
    Image picture = blank_sheet(2 * width + 2, height);
    for (std::size_t side = 0; side < 2; ++side) {
        Image cell = render(moments[side], camera, width, height, {});
        draw_label(cell, side == 0 ? "Before" : "After",
                   !sides[side]  ? "no file"
                   : clips[side] ? fmt::format("{:.3f} s", *time)
                                 : "");
        paste(picture, cell, side == 0 ? 0 : width + 2, 0);
    }
    return picture;
}

std::optional<double> time_of_largest(const std::vector<const Change*>& changes) {
    return (*std::ranges::max_element(changes, {},
                                      [](const Change* change) { return change->distance; }))
        ->time;
}

} // namespace

std::vector<std::pair<Path, Bytes>> diff_report(const Comparison& comparison, const Path& first,
                                                const Path& second, const Path& report,
                                                const DiffOptions& options) {
    std::map<std::string, std::map<std::string, std::vector<const Change*>>> by_file_and_clip;
    for (const Change& change : comparison.changes) {
        by_file_and_clip[change.file][change.clip].push_back(&change);
    }
    std::vector<std::pair<Path, Bytes>> files;
    std::string text =
        fmt::format("# Changes from {} to {}\n\n{}\n", markdown_text(to_text(first)),
                    markdown_text(to_text(second)), verdict_text(comparison, options));
    for (const auto& [name, clips] : by_file_and_clip) {
        const Sides sides{load_side(first, name), load_side(second, name)};
        for (const auto& [clip, changes] : clips) {
            text += fmt::format("\n## {}{}{}\n\n", markdown_text(name),
                                clip.empty() ? "" : ", clip ", markdown_text(clip));
            for (const Change* change : changes) {
                text += fmt::format("- {}\n", markdown_text(change_text(*change)));
            }
            // What differs in all of a file shows in its clips' pictures, if it has any.
            if ((sides[0] || sides[1]) && (!clip.empty() || clips.size() == 1)) {
                const Path picture = picture_path(report, files.size() + 1);
                files.emplace_back(picture, encode_picture(before_and_after(
                                                sides, clip, time_of_largest(changes))));
                text += fmt::format("\n{}\n", picture_line(picture));
            }
        }
    }
    text += '\n';
    files.emplace_back(report, text + seal_of(text) + '\n');
    return files;
}

std::optional<std::vector<Path>> report_pictures(const Path& report, std::string_view text) {
    const std::string_view sealed = text.substr(0, text.find_last_not_of("\r\n") + 1);
    if (!sealed.ends_with(seal_of(std::string(sealed.substr(0, sealed.rfind('\n') + 1))))) {
        return std::nullopt;
    }
    std::vector<Path> pictures;
    for (std::size_t at = 0;
         (at = text.find(picture_line(picture_path(report, pictures.size() + 1)), at)) !=
         text.npos;) {
        pictures.push_back(picture_path(report, pictures.size() + 1));
    }
    return pictures;
}

} // namespace trailbake
