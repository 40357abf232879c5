#include "trailbake/core/context.h"
#include "trailbake/review/diff.h"
#include "trailbake/review/picture/cells.h"
#include "trailbake/review/picture/encode.h"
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
    return report.parent_path() / to_path(fmt::format("{}-{}.gif", to_text(report.stem()), number));
}

std::string picture_line(const Path& picture) {
    return fmt::format("![Before and after]({})", markdown_link(to_text(picture.filename())));
}

/// Characters come with several swords and shields in one hand. Of rigid meshes that hang from one
/// bone and lie in each other, this keeps the one that ends nearest to an effect's tip.
PlayedFile without_spare_props(PlayedFile file) {
    const Rig& rig = file.scene.rig;
    const std::vector<BakedClip> baked = baked_clips(*file.metadata);
    const Json tip = baked.empty()
                         ? Json()
                         : baked.front().effect->value(Json::json_pointer("/options/tip"), Json());
    const double blade = tip.size() == 3 ? Vec3(tip.get<std::array<double, 3>>().data()).norm() : 0;
    struct Prop {
        int bone = no_node;
        Box box;
        double miss = 0;
    };
    std::map<int, Prop> props;
    for (const Primitive& part : file.parts) {
        const int bone = rig.nodes[part.node].parent;
        if (!part.effect && part.influences.empty() && bone != no_node &&
            !rig.nodes[bone].has_mesh) {
            const std::vector<Vec3> points = rest_points(rig, part);
            const auto reach = [origin = Vec3(rest_matrix(rig, bone).translation())](
                                   const Vec3& point) { return distance(origin, point); };
            props[part.node] = {
                bone, bounds_of(points),
                points.empty() ? 0 : std::abs(reach(std::ranges::max(points, {}, reach)) - blade)};
        }
    }
    std::erase_if(file.parts, [&](const Primitive& part) {
        const auto own = props.find(part.node);
        return own != props.end() && std::ranges::any_of(props, [&](const auto& other) {
                   const Prop& prop = own->second;
                   return other.second.bone == prop.bone && other.second.miss < prop.miss &&
                          (prop.box.contains(other.second.box.center()) ||
                           other.second.box.contains(prop.box.center()));
               });
    });
    return file;
}

/// One side of a changed file; empty if it is missing or has nothing to draw.
std::optional<PlayedFile> load_side(const Path& compared, const std::string& name) {
    const Path path = std::filesystem::is_directory(compared) ? compared / to_path(name) : compared;
    if (!std::filesystem::exists(path)) {
        return std::nullopt;
    }
    try {
        return with_reveals(without_spare_props(load_played_file(path)));
    } catch (const Error&) {
        return std::nullopt; // Samples, or a damaged file that has no partner.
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

/// Both sides through one camera, at half speed, from when either effect shows until both have
/// gone.
Bytes before_and_after(const Sides& sides, const std::string& name) {
    constexpr int width = 360;
    constexpr int height = 300;
    constexpr double most_frames = 60;
    std::array<std::function<Moment(double)>, 2> posers;
    std::vector<Moment> telling;
    Span shown{HUGE_VAL, 0};
    for (std::size_t side = 0; side < 2; ++side) {
        if (const std::optional<PlayedFile>& file = sides[side]; file && !file->parts.empty()) {
            const ClipIndex clip = clip_named(*file, name);
            const std::vector<double> times =
                clip ? telling_times(*file, *clip, 8) : std::vector{0.0};
            const double margin = (times.back() - times.front()) / 3;
            shown = {std::min(shown.from, std::max(times.front() - margin, 0.0)),
                     std::max(shown.to, times.back() + margin)};
            posers[side] = make_poser(*file, clip);
            append(telling, mapped(times, posers[side]));
        }
    }
    const Vec3 view = choose_view(telling);
    ScreenBox both;
    for (const Moment& moment : telling) {
        both.extend(outline_of(moment, view));
    }
    const Camera camera = frame_outlines({both}, view, room_in(width, height)).front();
    const double count = std::clamp(std::ceil(shown.length() * 50), 1.0, most_frames);
    std::vector<Image> frames(static_cast<std::size_t>(count), blank_sheet(2 * width + 2, height));
    in_parallel(frames.size(), [&](std::size_t frame) {
        const double time =
            telling.empty() ? 0 : mix(shown.from, shown.to, static_cast<double>(frame) / count);
        for (std::size_t side = 0; side < 2; ++side) {
            Image cell = render(posers[side] ? posers[side](time) : Moment(), camera, width, height,
                                {.background = film_ground});
            draw_label(cell, side == 0 ? "Before" : "After",
                       sides[side] ? fmt::format("{:.3f} s", time) : "no file");
            paste(frames[frame], cell, side == 0 ? 0 : width + 2, 0);
        }
    });
    return encode_gif(frames, 4);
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
                files.emplace_back(picture, before_and_after(sides, clip));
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
