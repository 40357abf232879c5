#include "trailbake/review/preview.h"
#include "command.h"
#include "trailbake/import/gltf/file.h"
#include "trailbake/review/picture/raster.h"

namespace trailbake::cli {
namespace {

constexpr const char* preview_examples = R"(Examples:
  trailbake preview slash.glb --character hero.glb -o slash.gif
  trailbake preview hero-trails.glb -o sheet.png
  trailbake preview hero-trails.glb --clip Slash --at 0.5 --hide Sword --size 1600x900 -o cover.png)";

struct PreviewFlags {
    std::string input;
    std::string output;
    PreviewOptions options; ///< Those that need no reading.
    std::optional<std::string> times;
    std::optional<std::string> size;
    std::optional<std::string> view;
    std::optional<std::string> background;
    std::optional<std::string> speed;
    std::vector<std::string> hide;
    Settings stage;
    bool sweep = false;
};

/// Frames and events are those of the first clip that is shown.
std::vector<double> read_preview_times(std::string_view text, const PlayedFile& file,
                                       const PreviewOptions& options) {
    const std::vector<std::size_t> shown = clips_to_show(file, options);
    const Clip clip = shown.empty() ? Clip() : file.scene.clips[shown.front()];
    return mapped(split(text, ','), [&](std::string_view word) {
        return in_seconds(value::time({0, limits::seconds})(word), clip);
    });
}

std::array<int, 2> read_picture_size(const std::string& text, double least = 1) {
    const std::string lower = lower_case(text);
    const std::vector<std::string_view> sides = split(lower, 'x');
    if (sides.size() != 2) {
        fail("'{}' is not a width and a height. Give pixels, such as 1600x900", text);
    }
    const Reader<int> side = value::count({least, limits::image_side});
    return {side(sides[0]), side(sides[1])};
}

PreviewOptions read_preview_options(const PreviewFlags& flags, const PlayedFile& file) {
    PreviewOptions options = flags.options;
    const auto read_times = [&](const std::string& text) {
        return read_preview_times(text, file, options);
    };
    options.times = read_flag("--at", flags.times, read_times).value_or(options.times);
    options.size =
        read_flag("--size", flags.size, [](const auto& text) { return read_picture_size(text); });
    options.view = read_flag("--view", flags.view, value::direction());
    options.background = read_flag("--background", flags.background, value::color());
    if (options.background && options.background->w() < 1) {
        fail("--background: a preview is opaque. Leave out the alpha");
    }
    options.speed = read_flag("--speed", flags.speed, value::number({0.01, 100}));
    return options;
}

void note_clips_left_out(std::size_t count) {
    if (count > 0) {
        say(fmt::format("note: {} more clips are not shown. Choose with --clip, or give --clip '*'",
                        count));
    }
}

Bytes draw_preview(PlayedFile file, const PreviewFlags& flags, const std::string& format,
                   std::vector<std::string> notes) {
    const PreviewOptions options = read_preview_options(flags, file);
    const std::vector<bool> is_hidden =
        within("--hide", [&] { return matching_parts(file, flags.hide); });
    std::vector<std::string> hidden;
    std::vector<Primitive> shown;
    for (std::size_t index = 0; index < is_hidden.size(); ++index) {
        if (is_hidden[index]) {
            hidden.push_back(file.parts[index].name);
        } else {
            shown.push_back(file.parts[index]);
        }
    }
    if (shown.empty() && !hidden.empty()) {
        fail("--hide leaves nothing to show. Hide less");
    }
    if (format == ".html") {
        if (file.scene.gltf && file.scene.gltf->uses(draco_extension)) {
            say("note: " +
                notes.emplace_back("the page leaves out Draco meshes, which a .png shows"));
        }
        return preview_page(file, options, hidden, notes);
    }
    file.parts = std::move(shown);
    if (format == ".gif") {
        const Film film = make_film(file, options);
        note_clips_left_out(film.clips_left_out);
        say(fmt::format("{}: {}, {}x{}{}", flags.output, format_size(film.gif.size()), film.size[0],
                        film.size[1],
                        film.speed > 0 ? fmt::format(", at --speed {:.2g}", film.speed) : ""));
        return film.gif;
    }
    const Sheet sheet = contact_sheet(file, options);
    note_clips_left_out(sheet.clips_left_out);
    return encode_picture(sheet.image);
}

void note_missing_weapon(const PlayedFile& file, const PreviewFlags& flags) {
    const auto has_weapon = [](const BakedClip& clip) {
        return clip.effect->value(Json::json_pointer("/options/weapon"), Json()).is_string();
    };
    if (!flags.stage.at("input").empty() && flags.stage.at("weapon").empty() &&
        std::ranges::any_of(baked_clips(*file.metadata), has_weapon)) {
        say("note: the bake had a --weapon. Give it here too to see it");
    }
}

Status preview(const PreviewFlags& flags) {
    const Path input = to_path(flags.input);
    const Path output = to_path(flags.output);
    const std::string format = extension_of(output);
    if (format != ".gif" && format != ".png" && format != ".html") {
        fail("--output: '{}' is not a format of preview. End it with .gif, .png or .html",
             flags.output);
    }
    Context context;
    PlayedFile file = in_context(
        context, [&] { return stage_file(load_played_file(input), given_settings(flags.stage)); });
    if (!flags.sweep) {
        const std::vector<std::string>& weapon = flags.stage.at("weapon");
        file = with_reveals(std::move(file),
                            weapon.empty() ? "" : to_text(to_path(weapon.front()).stem()));
    } else if (with_reveals(file).reveals.empty()) {
        fail("--sweep has no effect: the file has no static trail. Leave it out");
    }
    for (const std::string& warning : context.notes) {
        say(fmt::format("note: {}: {}", flags.input, warning));
    }
    note_missing_weapon(file, flags);
    refuse_to_replace(output, context.files);
    // Any other picture may be a texture that the bake read, which its file does not tell.
    if (format == ".png") {
        refuse_foreign_file(output, is_our_picture, "Give another name, or delete the file");
    }
    save_file(output, draw_preview(std::move(file), flags, format, context.notes));
    return Status::done;
}

struct SpriteFlags {
    PreviewFlags preview;
    std::string cell = "128x128";
    std::string fps = "30";
    bool pixel_art = false;
};

Status sprites(const SpriteFlags& flags) {
    const Path output = to_path(flags.preview.output);
    const Path atlas = Path(output).replace_extension(".json");
    if (extension_of(output) != ".png") {
        fail("--output: '{}' must end with .png", flags.preview.output);
    }
    Context context;
    PlayedFile file =
        in_context(context, [&] { return load_played_file(to_path(flags.preview.input)); });
    const Reader<double> rate = value::number({1, 240});
    const SpriteOptions options{read_preview_options(flags.preview, file),
                                within("--cell", [&] { return read_picture_size(flags.cell, 8); }),
                                within("--fps", [&] { return rate(flags.fps); }), flags.pixel_art};
    const auto is_our_sheet = [](const Bytes& bytes) {
        return encode_png(decode_image(bytes)) == bytes;
    };
    for (const Path& path : {output, atlas}) {
        refuse_to_replace(path, context.files);
        refuse_foreign_file(path, path == atlas ? IsOurs(is_our_atlas) : is_our_sheet,
                            "Give another name, or delete the file");
        check_writable(path);
    }
    const SpriteSheet sheet = make_sprites(std::move(file), options, output.filename());
    save_file(output, encode_png(sheet.image));
    save_file(atlas, format_json(sheet.atlas));
    say(fmt::format("{} and {}: {} frames on {}x{}", flags.preview.output,
                    to_text(atlas.filename()), sheet.atlas.at("frames").size(), sheet.image.width,
                    sheet.image.height));
    return Status::done;
}

/// The flags that `preview` and `sprites` share.
void add_picture_flags(CLI::App& command, PreviewFlags& flags, const char* input,
                       const char* output) {
    add_word(command, "FILE", "", flags.input, input)->required();
    add_word(command, "-o,--output", "FILE", flags.output, output)->required();
    add_word(command, "--clip", "NAME", flags.options.clips,
             "A name or a glob [those baked] (repeatable)");
    add_word(command, "--view", "X,Y,Z", flags.view, "The direction from the effect to the viewer");
}

} // namespace

Command add_sprites(CLI::App& app) {
    CLI::App* command =
        app.add_subcommand("sprites", "Draw a baked file as a sprite sheet with an atlas");
    const auto flags = std::make_shared<SpriteFlags>();
    add_picture_flags(*command, flags->preview, "A baked .glb, .gltf, .fbx or .json file",
                      "A .png. Its atlas goes beside it, as .json");
    add_word(*command, "--fps", "HZ", flags->fps, "Frames in a second [30]");
    add_word(*command, "--cell", "WxH", flags->cell, "Pixels of one frame [128x128]");
    command->add_flag("--pixel-art", flags->pixel_art, "Hard edges, and 16 colours");
    command->footer("Example:\n  trailbake sprites slash.glb --fps 24 --cell 128x128 -o slash.png");
    return {command, [flags] { return sprites(*flags); }};
}

Command add_preview(CLI::App& app) {
    CLI::App* command = app.add_subcommand(
        "preview", "Show a baked file as an animation, a contact sheet or a web page");
    const auto flags = std::make_shared<PreviewFlags>();
    add_picture_flags(*command, *flags, "A baked .glb, .gltf, .fbx or .json file, or a character",
                      "A .gif that loops, a .png sheet, or an .html page");
    add_word(*command, "--at", "T,T,...", flags->times,
             "Times to show; one gives one large picture");
    add_word(*command, "--size", "WxH", flags->size, "Pixels of the whole picture");
    command->add_flag("--wireframe", flags->options.wireframe, "Draw the effect's edges");
    command->add_flag("--sweep", flags->sweep,
                      "Show all of a static trail at once, and do not play it");
    add_word(*command, "--background", "COLOR", flags->background,
             "The colour behind, like '#e8e8e0'");
    add_word(*command, "--speed", "X", flags->speed,
             "Of a .gif [0.5] or a page [1], against real time");
    add_word(*command, "--hide", "NAME", flags->hide,
             "Leave out the meshes of this name or glob (repeatable)");
    add_word(*command, "--character", "FILE", flags->stage["input"],
             "Show the bake's input too, or its bones if it has no mesh")
        ->expected(1);
    for (const char* name : stage_flags) {
        borrow_option(*command, flags->stage, name, "As in the bake");
    }
    command->footer(preview_examples);
    return {command, [flags] { return preview(*flags); }};
}

} // namespace trailbake::cli
