// Options that say what an effect is drawn with.
#include "trailbake/bake/options/groups.h"
#include "trailbake/mesh/paint.h"

namespace trailbake {

Reader<std::string> look_reader() {
    const auto names = mapped(all_looks(), [](const Look& look) {
        return std::pair<std::string, std::string>(look.name, look.name);
    });
    Reader<std::string> looks = value::choice(names);
    looks.show = [](const std::string& name) { return name.empty() ? Json() : Json(name); };
    looks.check = [parse = looks.parse](const std::string& name) {
        if (parse(name) != name) {
            fail("write '{}' in lower case", name);
        }
    };
    return looks;
}

std::vector<Option> with_material_options(std::vector<Option> own) {
    const auto modes = value::choice<AlphaMode>(
        {{"blend", AlphaMode::blend}, {"mask", AlphaMode::mask}, {"add", AlphaMode::add}});
    own.insert(
        own.begin(),
        {option("look", JOB_FIELD(material.look), look_reader(),
                "A generated texture, with its colours, fade and glow"),
         option("texture-size", JOB_FIELD(material.texture_size), value::count({8, 2048}),
                "The longer side of a generated texture, in pixels"),
         option("glow", JOB_FIELD(material.glow), value::number({0, 1000}),
                "Emissive strength: above 1 it feeds an engine's bloom, and 0 is none"),
         option("alpha", JOB_FIELD(material.alpha), modes,
                "Blend, cut out, or add light. 'add' needs a player; without one it blends")});
    return own;
}

void finish_colors(const Job& job, const Given& given, Gradient& gradient) {
    given.one_of({"color", "gradient"});
    given.one_of({"end-color", "gradient"});
    if (job.color || job.end_color) {
        const Color start = job.color.value_or(Color::Ones());
        gradient = {{0, 1}, {start, job.end_color.value_or(start)}};
    }
}

void finish_glow(Job& job, std::string_view vertex_colors) {
    MaterialOptions& material = job.material;
    if (material.alpha == AlphaMode::opaque) {
        fail("--alpha is blend, mask or add. Leave it unset for an opaque rope");
    }
    if (material.glow > 0 && !vertex_colors.empty()) {
        fail("--glow does not go with {}: that colours the vertices, and glTF's glow ignores them. "
             "Paint the colours into a --texture",
             vertex_colors);
    }
    double glow = find_look(material.look).glow;
    for (const TextureLayer& layer : job.trail.look.layers) {
        glow = std::max(glow, find_look(layer.look).glow);
    }
    const bool is_painted = job.kind == Kind::trail
                                ? job.trail.look.texture.empty()
                                : job.rope.texture.empty() && !material.look.empty();
    if (material.texture_size && !is_painted) {
        fail("--texture-size has no effect without a generated texture. Give a --look, and no "
             "--texture");
    }
    if (glow > 0 && vertex_colors.empty()) {
        material.glow = material.glow.value_or(glow);
    }
}

} // namespace trailbake
