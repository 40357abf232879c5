#include "command.h"

#include "trailbake/bake/draft.h"
#include "trailbake/core/fail.h"
#include "trailbake/import/import.h"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

namespace trailbake::cli {
namespace {

struct InspectFlags {
    std::string input;
    std::vector<std::string> clips_from;
    std::string unit_scale;
    bool json = false;
};

std::string inspect_json(const Scene& scene) {
    Json clips = Json::array();
    for (const Clip& clip : scene.clips) {
        clips.push_back(
            {{"name", clip.name}, {"duration", clip.duration}, {"frame_rate", clip.frame_rate}});
    }
    Json nodes = Json::array();
    const std::vector<Affine> rest = rest_pose(scene.rig);
    for (const Node& node : scene.rig.nodes) {
        nodes.push_back(
            {{"name", node.name},
             {"number", node.number},
             {"parent",
              node.parent == no_node ? Json() : Json(scene.rig.nodes[node.parent].number)},
             {"mesh", node.has_mesh},
             {"position", to_json(Vec3(rest[nodes.size()].translation()))}});
    }
    return format_json({{"format", scene.format},
                        {"metres_per_unit", scene.metres_per_unit},
                        {"up_axis", scene.up_axis},
                        {"clips", clips},
                        {"nodes", nodes}});
}

std::string inspect_text(const Scene& scene) {
    std::string text =
        fmt::format("{}: {}, one unit is {:g} m, {} is up\n\nClips ({}):\n", to_text(scene.path),
                    scene.format, scene.metres_per_unit, scene.up_axis, scene.clips.size());
    for (const Clip& clip : scene.clips) {
        text += fmt::format("  {:<40} {:7.3f} s at {:g} Hz{}\n", clip.name, clip.duration,
                            clip.frame_rate, clip.duration == 0 ? "  (a pose)" : "");
    }
    text += fmt::format("\nNodes ({}):\n", scene.rig.nodes.size());
    constexpr std::size_t deepest_indent = 40;
    std::vector<std::size_t> depths;
    for (const Node& node : scene.rig.nodes) {
        depths.push_back(node.parent == no_node ? 1 : depths[node.parent] + 1);
        text.append(2 * std::min(depths.back(), deepest_indent), ' ');
        text += fmt::format("{}  #{}{}\n", node.name.empty() ? "(unnamed)" : node.name, node.number,
                            node.has_mesh ? "  (mesh)" : "");
    }
    return printable(text);
}

Status inspect(const InspectFlags& flags) {
    Settings settings{{"input", {flags.input}}, {"clips-from", flags.clips_from}};
    if (!flags.unit_scale.empty()) {
        settings["unit-scale"] = {flags.unit_scale};
    }
    const Scene scene = load_scene(read_request({Kind::sample, settings}).job.import);
    print_data(flags.json ? inspect_json(scene) : inspect_text(scene));
    return Status::done;
}

} // namespace

Command add_inspect(CLI::App& app) {
    CLI::App* command = app.add_subcommand("inspect", "List a file's clips, nodes, units and axes");
    const auto flags = std::make_shared<InspectFlags>();
    const auto help = [](const char* name) { return find_option(Kind::sample, name).help; };
    command->add_option("FILE", flags->input, help("input"))->required();
    command->add_option("--clips-from", flags->clips_from, help("clips-from"))->type_name("FILE");
    command->add_option("--unit-scale", flags->unit_scale, help("unit-scale"))->type_name("LENGTH");
    command->add_flag("--json", flags->json, "Print JSON");
    command->footer("Example:\n  trailbake inspect hero.fbx --json");
    return {command, [flags] { return inspect(*flags); }};
}

} // namespace trailbake::cli
