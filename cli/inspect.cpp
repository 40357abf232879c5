#include "command.h"
#include "trailbake/import/import.h"
#include "trailbake/import/parts.h"

namespace trailbake::cli {
namespace {

struct InspectFlags {
    Settings settings; ///< The options that say how files are read.
    std::string input;
    bool json = false;
};

/// Each mesh's box at rest in world metres, by its node. A mesh that cannot be read must not hide
/// the clips and bones, so it gives a note.
std::map<int, Box> mesh_boxes(const Scene& scene) {
    std::map<int, Box> boxes;
    try {
        for (const Primitive& mesh :
             read_parts(scene, nodes_with_meshes(scene.rig), Detail::shape)) {
            for (const Vec3& point : rest_points(scene.rig, mesh)) {
                boxes[mesh.node].extend(point);
            }
        }
    } catch (const Error& error) {
        note("the meshes have no sizes: {}", error.what());
    }
    std::erase_if(
        boxes, [](const auto& entry) { return !(entry.second.sizes().norm() < limits::metres); });
    return boxes;
}

Json clip_json(const Clip& clip) {
    return {{"name", clip.name},
            {"duration", clip.duration},
            {"frame_rate", clip.frame_rate},
            {"start", clip.start},
            {"start_frame", clip.start * clip.frame_rate},
            {"loop", clip.marked_as_loop},
            {"events", events_json(clip)}};
}

std::string inspect_json(const Scene& scene, const std::map<int, Box>& boxes) {
    Json nodes = Json::array();
    const std::vector<Affine> rest = rest_pose(scene.rig);
    for (const Node& node : scene.rig.nodes) {
        const auto box = boxes.find(static_cast<int>(nodes.size()));
        nodes.push_back(
            {{"name", node.name},
             {"number", node.number},
             {"parent",
              node.parent == no_node ? Json() : Json(scene.rig.nodes[node.parent].number)},
             {"mesh", node.has_mesh},
             {"position", to_json(Vec3(rest[nodes.size()].translation()))}});
        if (!node.mesh_name.empty()) {
            nodes.back()["mesh_name"] = node.mesh_name;
        }
        if (box != boxes.end()) {
            nodes.back()["size"] = to_json(Vec3(box->second.sizes()));
        }
    }
    return format_json({{"format", scene.format},
                        {"metres_per_unit", scene.metres_per_unit},
                        {"up_axis", scene.up_axis},
                        {"clips", mapped(scene.clips, clip_json)},
                        {"nodes", nodes}});
}

std::string clip_text(const Clip& clip) {
    std::string text = fmt::format("  {:<40} {:7.3f} s at {:g} Hz{}{}", clip.name, clip.duration,
                                   clip.frame_rate, clip.duration == 0 ? "  (a pose)" : "",
                                   clip.marked_as_loop ? "  (a loop)" : "");
    if (clip.start != 0) {
        text += fmt::format("  (starts at frame {:g}, {:g} s, of its file)",
                            clip.start * clip.frame_rate, clip.start);
    }
    for (const Event& event : clip.events) {
        text += fmt::format("\n    @{:<37} {:7.3f} s", event.name, event.time);
        text += event.end ? fmt::format(" to {:.3f} s", *event.end) : "";
    }
    return text + '\n';
}

std::string mesh_text(const Scene& scene, const std::map<int, Box>& boxes, int index) {
    const Node& node = scene.rig.nodes[index];
    if (!node.has_mesh) {
        return "";
    }
    std::string text = "  (mesh)";
    if (!node.mesh_name.empty()) {
        text += fmt::format("  '{}'", node.mesh_name);
    }
    if (boxes.contains(index)) {
        const Vec3 size = boxes.at(index).sizes();
        text += fmt::format("  {:.3f} x {:.3f} x {:.3f} m", size.x(), size.y(), size.z());
    }
    return text;
}

std::string inspect_text(const Scene& scene, const std::map<int, Box>& boxes) {
    std::string text =
        fmt::format("{}: {}, one unit is {:g} m, {} is up\n\nClips ({}):\n", to_text(scene.path),
                    scene.format, scene.metres_per_unit, scene.up_axis, scene.clips.size());
    for (const Clip& clip : scene.clips) {
        text += clip_text(clip);
    }
    text += fmt::format("\nNodes ({}):\n", scene.rig.nodes.size());
    constexpr std::size_t deepest_indent = 40;
    std::vector<std::size_t> depths;
    for (const Node& node : scene.rig.nodes) {
        const std::string mesh = mesh_text(scene, boxes, static_cast<int>(depths.size()));
        depths.push_back(node.parent == no_node ? 1 : depths[node.parent] + 1);
        text.append(2 * std::min(depths.back(), deepest_indent), ' ');
        text += fmt::format("{}  #{}{}\n", node.name.empty() ? "(unnamed)" : node.name, node.number,
                            mesh);
    }
    return printable(text);
}

Status inspect(const InspectFlags& flags) {
    Settings settings = given_settings(flags.settings);
    settings["input"] = {flags.input};
    Context context;
    in_context(context, [&] {
        const Scene scene = load_scene(read_request({Kind::sample, settings}).job.import);
        const std::map<int, Box> boxes = mesh_boxes(scene);
        print_data(flags.json ? inspect_json(scene, boxes) : inspect_text(scene, boxes));
    });
    std::ranges::for_each(context.notes, say);
    return Status::done;
}

} // namespace

Command add_inspect(CLI::App& app) {
    CLI::App* command =
        app.add_subcommand("inspect", "List a file's clips, events, nodes, meshes, units and axes");
    const auto flags = std::make_shared<InspectFlags>();
    command->add_option("FILE", flags->input, find_option(Kind::sample, "input").help)->required();
    for (const char* name :
         {"clips-from", "unit-scale", "clips-unit-scale", "bone-map", "meta", "events"}) {
        borrow_option(*command, flags->settings, name, "Options");
    }
    command->add_flag("--json", flags->json, "Print JSON");
    command->footer("Example:\n  trailbake inspect hero.fbx --json");
    return {command, [flags] { return inspect(*flags); }};
}

} // namespace trailbake::cli
