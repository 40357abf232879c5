#include "trailbake/write/formats.h"

#include "trailbake/core/text.h"

namespace trailbake {
namespace {

template <bool Binary>
OutputFormat gltf_format(std::string_view extension) {
    return {.extension = extension,
            .name = "glTF",
            .forms = {Playback::skinned, Playback::morph, Playback::still},
            .has_several_clips = true,
            .has_bounds_triangle = true,
            .write = [](EffectFile&& file) { return write_gltf(std::move(file), Binary); },
            .embed = [](Embedding&& plan) { return embed_in_gltf(std::move(plan), Binary); },
            .can_copy = [](const Scene& scene) { return scene.gltf != nullptr; }};
}

/// A VRM is a GLB that holds a humanoid, so an effect alone cannot be one.
OutputFormat vrm_format() {
    OutputFormat format = gltf_format<true>(".vrm");
    format.name = "VRM";
    format.write = nullptr;
    return format;
}

const std::vector<OutputFormat>& output_formats() {
    static const std::vector<OutputFormat> formats{
        gltf_format<true>(".glb"),
        gltf_format<false>(".gltf"),
        vrm_format(),
        {.extension = ".fbx",
         .name = "FBX",
         .forms = {Playback::skinned, Playback::still},
         .has_several_clips = true,
         .has_bounds_triangle = true,
         .keys_on_frames = true,
         .write = write_fbx,
         .embed = embed_in_fbx,
         .can_copy = [](const Scene& scene) { return scene.fbx != nullptr; }},
        {.extension = ".json",
         .name = "JSON",
         .forms = {Playback::still, Playback::morph},
         .has_sections = true,
         .write = write_json,
         .write_samples = write_samples_json},
        {.extension = ".csv", .name = "CSV", .write_samples = write_samples_csv},
    };
    return formats;
}

const OutputFormat& find_format(const Path& path, bool (*serves)(const OutputFormat&)) {
    std::vector<std::string> others;
    for (const OutputFormat& format : output_formats()) {
        if (serves(format) && others.emplace_back(format.extension) == extension_of(path)) {
            return format;
        }
    }
    fail("{}. Give a file that ends in {} or {}",
         path.empty() ? "there is none"
                      : fmt::format("the format of '{}' is unknown", to_text(path)),
         join(std::span(others).first(others.size() - 1)), others.back());
}

} // namespace

const OutputFormat& effect_format(const Path& path) {
    return find_format(path, [](const OutputFormat& format) { return !format.forms.empty(); });
}

const OutputFormat& samples_format(const Path& path) {
    return find_format(path.empty() ? "samples.json" : path,
                       [](const OutputFormat& format) { return format.write_samples != nullptr; });
}

bool can_embed(const Path& path) {
    return std::ranges::any_of(output_formats(), [&](const OutputFormat& format) {
        return format.embed != nullptr && format.extension == extension_of(path);
    });
}

} // namespace trailbake
