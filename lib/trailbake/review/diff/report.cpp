// A comparison as text, as JSON, and as Markdown with pictures.

#include "trailbake/core/context.h"
#include "trailbake/core/text.h"
#include "trailbake/review/diff/compare.h"
#include "trailbake/review/picture/raster.h"

namespace trailbake {
namespace {

std::string detail_text(const Change& change) {
    if (!change.detail.empty()) {
        return change.detail;
    }
    // In steps of 0.0001 mm, which hides the rounding of floats.
    return fmt::format("moved {:.6g} mm", std::round(*change.distance * 1e7) / 1e4);
}

Json change_json(const Change& change) {
    constexpr std::array kinds{"position", "uv",     "color",  "normal",
                               "material", "timing", "missing"};
    const auto text = [](const std::string& value) { return value.empty() ? Json() : Json(value); };
    const auto number = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
    return {{"kind", kinds[static_cast<std::size_t>(change.kind)]},
            {"file", change.file},
            {"mesh", text(change.part)},
            {"clip", text(change.clip)},
            {"time", number(change.time)},
            {"distance", number(change.distance)},
            {"detail", detail_text(change)}};
}

/// One sentence, which does not name the file.
std::string change_text(const Change& change) {
    std::string line = (change.part.empty() ? "" : change.part + ": ") + detail_text(change);
    if (!change.clip.empty()) {
        line += change.distance ? " in clip " + change.clip : " (" + change.clip + ")";
    }
    if (change.time && change.detail.empty()) {
        line += fmt::format(" at {:.4f} s", *change.time);
    }
    return line;
}

std::string verdict_text(const Comparison& comparison, const DiffOptions& options) {
    const std::vector<std::string> changed = distinct(mapped(comparison.changes, &Change::file));
    const std::string tolerance = fmt::format("{:g} mm", options.tolerance * 1000);
    const std::size_t files = comparison.files;
    if (changed.empty()) {
        return (files == 1 ? "The same" : fmt::format("All {} files are the same", files)) +
               fmt::format(" within {}.", tolerance);
    }
    const std::string share =
        files == 1 ? "" : fmt::format(" in {} of {} files", changed.size(), files);
    return fmt::format("Different{}, at a tolerance of {}.", share, tolerance);
}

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

std::string picture_line(const Path& picture) {
    std::string link;
    for (const char letter : to_text(picture.filename())) {
        const auto byte = static_cast<unsigned char>(letter);
        const bool is_plain = byte < 128 && (std::isalnum(byte) != 0 || letter == '.' ||
                                             letter == '-' || letter == '_');
        link += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
    }
    return fmt::format("![Before and after]({})", link);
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

/// Characters come with several swords and shields in one hand. Of rigid meshes that hang from one
/// bone and lie in each other, this keeps the one that ends nearest to an effect's tip.
PlayedFile without_spare_props(PlayedFile file) {
    const Rig& rig = file.scene.rig;
    const std::vector<BakedClip> baked = baked_clips(*file.metadata);
    const Json::json_pointer tip_option("/options/tip");
    const Json tip = baked.empty() ? Json() : baked.front().effect->value(tip_option, Json());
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
            const Vec3 origin = rest_matrix(rig, bone).translation();
            const double reach =
                largest_of(points, [&](const Vec3& point) { return distance(origin, point); });
            props[part.node] = {bone, bounds_of(points),
                                points.empty() ? 0 : std::abs(reach - blade)};
        }
    }
    std::erase_if(file.parts, [&](const Primitive& part) {
        const auto beats_it = [&](const auto& item) {
            const Prop& own = props.at(part.node);
            const Prop& other = item.second;
            return other.bone == own.bone && other.miss < own.miss &&
                   (own.box.contains(other.box.center()) || other.box.contains(own.box.center()));
        };
        return props.contains(part.node) && std::ranges::any_of(props, beats_it);
    });
    return file;
}

/// One side of a changed file; empty if it is missing or has nothing to draw.
std::optional<PlayedFile> load_side(const Path& compared, const std::string& name) {
    const Path path = std::filesystem::is_directory(compared) ? compared / to_path(name) : compared;
    try {
        return with_reveals(without_spare_props(load_played_file(path)));
    } catch (const Error&) {
        return std::nullopt; // It is missing, or holds samples, or is damaged and has no partner.
    }
}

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
Bytes before_and_after(const std::vector<std::optional<PlayedFile>>& sides,
                       const std::string& name) {
    constexpr int width = 360;
    constexpr int height = 300;
    constexpr double most_frames = 60;
    Both<Poser> posers; // That of a side with nothing to draw has no players.
    std::vector<Moment> telling;
    Span shown{HUGE_VAL, 0};
    for (std::size_t side = 0; side < 2; ++side) {
        if (const std::optional<PlayedFile>& file = sides[side]; file && !file->parts.empty()) {
            posers[side] = make_poser(*file, clip_named(*file, name));
            const std::vector<double> times = telling_times(posers[side], 8);
            const double margin = (times.back() - times.front()) / 3;
            shown = {std::min(shown.from, std::max(times.front() - margin, 0.0)),
                     std::max(shown.to, times.back() + margin)};
            append(telling, pose_moments(posers[side], times));
        }
    }
    const Vec3 view = choose_view(telling);
    ScreenBox both;
    for (const Moment& moment : telling) {
        both.extend(outline_of(moment, view));
    }
    const Camera camera = frame_outlines({both}, view, room_in(width, height)).front();
    const double count = std::clamp(std::ceil(shown.length() * 50), 1.0, most_frames);
    std::vector<Image> frames(static_cast<std::size_t>(count),
                              blank_image(2 * width + 2, height, true));
    in_parallel(frames.size(), [&](std::size_t frame) {
        const double time =
            telling.empty() ? 0 : mix(shown.from, shown.to, static_cast<double>(frame) / count);
        for (std::size_t side = 0; side < 2; ++side) {
            Image cell =
                render(posers[side].at(time), camera, width, height, {.background = film_ground});
            draw_label(cell, side == 0 ? "Before" : "After",
                       sides[side] ? fmt::format("{:.3f} s", time) : "no file");
            paste(frames[frame], cell, side == 0 ? 0 : width + 2, 0);
        }
    });
    return encode_gif(frames, 4);
}

} // namespace

std::string only_in(std::string_view what, bool first) {
    return fmt::format("the {} is only in {}", what, first ? 'A' : 'B');
}

std::string note_text(const Note& note) {
    const auto shown = [](const std::string& value) { return value.empty() ? "unset" : value; };
    return fmt::format("{}: {} -> {}", note.key, shown(note.values[0]), shown(note.values[1]));
}

std::string comparison_text(const Comparison& comparison, const DiffOptions& options) {
    std::string text;
    for (const Change& change : comparison.changes) {
        text += fmt::format("changed  {}: {}\n", change.file, change_text(change));
    }
    if (const std::optional<Change>& worst = comparison.worst) {
        text += fmt::format("worst    {}: {}\n", worst->file, change_text(*worst));
    }
    if (options.notes) {
        for (const Note& note : comparison.notes) {
            text += fmt::format("note     {}: {}\n", note.file, note_text(note));
        }
    } else if (!comparison.notes.empty()) {
        text += "note     Some options or figures differ. --notes lists them.\n";
    }
    return text + verdict_text(comparison, options) + '\n';
}

Json comparison_json(const Comparison& comparison, const DiffOptions& options) {
    const auto notes = mapped(comparison.notes, [](const Note& note) {
        return Json{
            {"file", note.file}, {"key", note.key}, {"a", note.values[0]}, {"b", note.values[1]}};
    });
    return {{"same", comparison.changes.empty()},
            {"tolerance", options.tolerance},
            {"files", comparison.files},
            {"worst", comparison.worst ? change_json(*comparison.worst) : Json()},
            {"changes", mapped(comparison.changes, change_json)},
            {"notes", notes}};
}

std::vector<std::pair<Path, Bytes>> diff_report(const Comparison& comparison, const Path& first,
                                                const Path& second, const Path& report,
                                                const DiffOptions& options) {
    std::map<std::string, std::map<std::string, std::string>> lines; // By file and clip.
    for (const Change& change : comparison.changes) {
        lines[change.file][change.clip] += "- " + markdown_text(change_text(change)) + '\n';
    }
    std::vector<std::pair<Path, Bytes>> files;
    std::string text =
        fmt::format("# Changes from {} to {}\n\n{}\n", markdown_text(to_text(first)),
                    markdown_text(to_text(second)), verdict_text(comparison, options));
    for (const auto& [name, clips] : lines) {
        const auto sides =
            mapped_in_parallel(Both<Path>{first, second}, [file = name](const Path& compared) {
                return load_side(compared, file);
            });
        for (const auto& [clip, changes] : clips) {
            text += fmt::format("\n## {}{}{}\n\n{}", markdown_text(name),
                                clip.empty() ? "" : ", clip ", markdown_text(clip), changes);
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
    for (std::size_t at = 0;;) {
        const Path next = picture_path(report, pictures.size() + 1);
        at = text.find(picture_line(next), at);
        if (at == text.npos) {
            return pictures;
        }
        pictures.push_back(next);
    }
}

} // namespace trailbake
