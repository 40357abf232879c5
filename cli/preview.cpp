#include "command.h"
#include "save.h"

#include "trailbake/bake/options/values.h"
#include "trailbake/bake/resolve.h"
#include "trailbake/core/limits.h"
#include "trailbake/import/gltf/draco.h"
#include "trailbake/review/page.h"
#include "trailbake/review/sheet.h"

#include <CLI/CLI.hpp>

namespace trailbake::cli {
namespace {

constexpr const char* preview_examples = R"(Examples:
  trailbake preview slash.glb -o slash.png
  trailbake preview hero-trails.glb --clip Slash --at 0.5 --size 1600x900 -o cover.png
  trailbake preview slash.glb -o slash.html)";

struct PreviewFlags {
    std::string input;
    std::string output;
    std::vector<std::string> clips;
    std::optional<std::string> times;
    std::optional<std::string> size;
    std::optional<std::string> view;
    bool wireframe = false;
};

std::vector<double> read_preview_times(std::string_view text, const PlayedFile& file) {
    const std::vector<Clip>& clips = file.scene.clips;
    const Clip clip = clips.empty() ? Clip() : clips.front();
    std::vector<double> times;
    for (const std::string_view word : split(text, ',')) {
        times.push_back(in_seconds(value::time({0, limits::seconds}).read(word), clip));
    }
    return times;
}

std::array<int, 2> read_picture_size(const std::string& text) {
    const std::string lower = lower_case(text);
    const std::vector<std::string_view> sides = split(lower, 'x');
    if (sides.size() != 2) {
        fail("'{}' is not a width and a height. Give pixels, such as 1600x900", text);
    }
    const Reader<int> side = value::count({1, limits::image_side});
    return {side.read(sides[0]), side.read(sides[1])};
}

PreviewOptions read_preview_options(const PreviewFlags& flags, const PlayedFile& file) {
    PreviewOptions options{flags.clips};
    if (flags.times) {
        options.times = within("--at", [&] { return read_preview_times(*flags.times, file); });
    }
    if (flags.size) {
        options.size = within("--size", [&] { return read_picture_size(*flags.size); });
    }
    if (flags.view) {
        options.view = within("--view", [&] { return value::direction().read(*flags.view); });
    }
    options.wireframe = flags.wireframe;
    return options;
}

Bytes preview_picture(const PlayedFile& file, const PreviewOptions& options) {
    const Sheet sheet = contact_sheet(file, options);
    if (sheet.clips_left_out > 0) {
        say(fmt::format("note: {} more clips are not shown. Choose with --clip, or give --clip '*'",
                        sheet.clips_left_out));
    }
    return encode_png(sheet.image);
}

Status preview(const PreviewFlags& flags) {
    const Path input = to_path(flags.input);
    const Path output = to_path(flags.output);
    const std::string format = extension_of(output);
    if (format != ".png" && format != ".html") {
        fail("--output: '{}' is not a format of preview. End it with .png or .html", flags.output);
    }
    const PlayedFile file = load_played_file(input);
    for (const std::string& warning : file.warnings) {
        say(fmt::format("note: {}: {}", flags.input, warning));
    }
    refuse_to_replace(output, std::array{input});
    refuse_to_replace(output, file.scene.side_files);
    if (format == ".html" && file.scene.gltf && file.scene.gltf->uses(draco_extension)) {
        say("note: the page leaves out Draco meshes, which a .png shows");
    }
    const PreviewOptions options = read_preview_options(flags, file);
    save_file(output,
              format == ".png" ? preview_picture(file, options) : preview_page(file, options));
    return Status::done;
}

} // namespace

Command add_preview(CLI::App& app) {
    CLI::App* command =
        app.add_subcommand("preview", "Show a baked file as a contact sheet or a web page");
    const auto flags = std::make_shared<PreviewFlags>();
    command->add_option("FILE", flags->input, "A baked .glb, .gltf, .fbx or .json file")
        ->required();
    command->add_option("-o,--output", flags->output, "A .png sheet, or an .html page that plays")
        ->type_name("FILE")
        ->required();
    command->add_option("--clip", flags->clips, "A name or a glob [those baked] (repeatable)")
        ->type_name("NAME")
        ->allow_extra_args(false);
    command->add_option("--at", flags->times, "Times to show; one gives one large picture")
        ->type_name("T,T,...");
    command->add_option("--size", flags->size, "Pixels of the whole sheet")->type_name("WxH");
    command->add_option("--view", flags->view, "The direction from the effect to the viewer")
        ->type_name("X,Y,Z");
    command->add_flag("--wireframe", flags->wireframe, "Draw the effect's edges");
    command->footer(preview_examples);
    return {command, [flags] { return preview(*flags); }};
}

} // namespace trailbake::cli
