#include "trailbake/core/text.h"
#include "trailbake/write/formats.h"

namespace trailbake {

std::map<Path, Bytes> godot_import_files(const Path& output, double rate) {
    constexpr const char* settings = R"([remap]
importer="scene"

[params]
meshes/generate_lods=false
animation/fps={:g}
import_script/path="trailbake_import.gd"
_subresources={{"nodes": {{"PATH:AnimationPlayer": {{"optimizer/enabled": false}}}}}}
{})";
    constexpr const char* script = R"(@tool
extends EditorScenePostImport
{}

func _post_import(scene: Node) -> Object:
	mend(scene, read_metadata(get_source_file()))
	return scene
)";
    // With settings that name no reader, Godot looks for a converter that it does not come with.
    const char* reader = extension_of(output) == ".fbx" ? "fbx/importer=0\n" : "";
    return {
        {Path(output) += ".import", fmt::format(settings, rate, reader)},
        {output.parent_path() / "trailbake_import.gd", fmt::format(script, godot_mend_script())}};
}

void check_godot_name(const std::string& name) {
    // Godot looks past a number at the end.
    const std::string stem = lower_case(name.substr(0, name.find_last_not_of("0123456789_ .") + 1));
    for (const std::string word : {"col", "convcol", "colonly", "convcolonly", "navmesh", "noimp",
                                   "occ", "occonly", "rigid", "vehicle", "wheel"}) {
        if (stem.ends_with("_" + word) || stem.ends_with("-" + word) ||
            stem.find("$" + word) != stem.npos) {
            fail("--name: Godot gives a meaning to the '{}' in '{}'. Add to it, as in '{}_fx'",
                 word, name, stem);
        }
    }
}

} // namespace trailbake
