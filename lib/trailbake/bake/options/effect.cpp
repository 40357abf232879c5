// The options of a kind that makes a mesh: what it is drawn with, and how it is played and written.

#include "trailbake/bake/kinds.h"
#include "trailbake/bake/options/values.h"
#include "trailbake/mesh/paint.h"

namespace trailbake {
namespace {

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

/// A piece with no '=' goes on from the one before it, as in a colour's numbers.
Json to_object(const std::string& text) {
    Json object = Json::object();
    std::string key;
    for (const std::string_view piece : split(text, ',')) {
        if (const std::size_t equals = piece.find('='); equals != piece.npos) {
            key = lower_case(trim(piece.substr(0, equals)));
            if (object.contains(key)) {
                fail("it has '{}' twice. Give each layer its own --layer", key);
            }
            object[key] = trim(piece.substr(equals + 1));
        } else if (key.empty()) {
            fail("'{}' is not KEY=VALUE. Write it like look=wind,opacity=0.5", text);
        } else if (!piece.empty()) {
            object[key] = fmt::format("{},{}", value::text_of(object[key]), piece);
        }
    }
    return object;
}

TextureLayer parse_layer(const Json& given) {
    const Json object = given.is_object() ? given : to_object(value::text_of(given));
    TextureLayer layer;
    const std::map<std::string, double*> shares{
        {"from", &layer.from}, {"to", &layer.to}, {"opacity", &layer.opacity}};
    for (const auto& item : object.items()) {
        within(item.key(), [&] {
            if (item.key() == "look") {
                layer.look = look_reader()(item.value());
            } else if (item.key() == "texture") {
                layer.texture = value::file()(item.value());
            } else if (item.key() == "color") {
                layer.color = value::color()(item.value());
            } else if (shares.contains(item.key())) {
                *shares.at(item.key()) = value::number({0, 1})(item.value());
            } else {
                fail("there is no such key. A layer has look or texture, from, to, color and "
                     "opacity");
            }
        });
    }
    return layer;
}

void check_layer(const TextureLayer& layer) {
    if (layer.look.empty() == layer.texture.empty()) {
        fail("give it either a look or a texture");
    }
    if (!layer.look.empty()) {
        look_reader().check(layer.look);
    }
    if (!(0 <= layer.from && layer.from < layer.to && layer.to <= 1 && layer.opacity > 0 &&
          layer.opacity <= 1)) {
        fail("nothing shows from {:g} to {:g} at an opacity of {:g}. Give shares from 0 to 1, with "
             "'from' below 'to'",
             layer.from, layer.to, layer.opacity);
    }
}

Json show_layer(const TextureLayer& layer) {
    Json json = layer.look.empty() ? Json{{"texture", value::file().show(layer.texture)}}
                                   : Json{{"look", layer.look}};
    json.update({{"from", layer.from}, {"to", layer.to}, {"opacity", layer.opacity}});
    if (layer.color) {
        json["color"] = value::color().show(*layer.color);
    }
    return json;
}

} // namespace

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

Option layer_option() {
    Option made = option("layer", JOB_FIELD(trail.look.layers),
                         Reader<TextureLayer>{ValueForm::object, "KEY=VALUE,...", parse_layer,
                                              show_layer, check_layer},
                         "Paint a look or a texture over the layers before it. The keys are look, "
                         "texture, from, to, color and opacity");
    made.read = [read = made.read](Job& job, const Json& given) {
        within(fmt::format("layer {}", job.trail.look.layers.size() + 1),
               [&] { read(job, given); });
    };
    return made;
}

std::vector<Option> playback_options() {
    const auto forms = value::choice<Playback>(
        {{"skinned", Playback::skinned}, {"static", Playback::still}, {"morph", Playback::morph}});
    const auto key_rate = value::rate_or_word<KeyRate>(
        {1, 1000}, {{"file", KeyRate::Mode::file}, {"adaptive", KeyRate::Mode::adaptive}});
    const auto engines = value::choice<Engine>(
        {{"godot", Engine::godot}, {"unity", Engine::unity}, {"unreal", Engine::unreal}});
    return {
        option("playback", JOB_FIELD(playback.form), forms,
               "How the mesh moves. By default skinned, for whatever moves in glTF")
            .unrecorded(),
        option("joints", JOB_FIELD(playback.joints), value::count({6, 1024}),
               "The most joints of the whole skin. More of them bring the body nearer to the "
               "true path"),
        option("key-rate", JOB_FIELD(playback.key_rate), key_rate,
               "Where a skin's keys lie: on the clip's frames, which engines keep; on another "
               "rate's; or as the tolerance needs"),
        option("max-triangles", JOB_FIELD(playback.max_triangles),
               value::count({4, limits::vertices}), "The most triangles of the effect"),
        option("max-error", JOB_FIELD(playback.max_error), value::length({0, limits::metres}),
               "Fail, and write nothing, past this error. For what moves it is by default a fifth "
               "of the blade or rope, and at least 10 cm")
            .unrecorded(),
        option("max-targets", JOB_FIELD(playback.max_targets), value::count({2, 4096}),
               "The most morph targets of the mesh, for all its clips. By default 255"),
        option("embed", JOB_FIELD(playback.embed), value::flag(),
               "Write a copy of the glTF or FBX character with the effect in its clips"),
        option("engine", JOB_FIELD(playback.engine), engines,
               "Add what this engine needs: import settings beside the output for Godot, the path "
               "that Unity plays, or a bind pose that Unreal does not show"),
        option("name", JOB_FIELD(name), value::text("NAME"),
               "The effect's name; by default its kind. Embedding replaces the effect "
               "of this name")
            .unrecorded()};
}

const OutputFormat& finish_playback(Job& job, const Given& given) {
    const OutputFormat& format = within(
        "--output", [&]() -> auto& { return effect_format(job.output); });
    const std::optional<Playback>& form = job.playback.form;
    const std::string remedy =
        fmt::format("in {}. Write .glb or .gltf, or leave it out", format.name);
    given.only_if(format.embed != nullptr, {"embed"}, remedy);
    if (format.write == nullptr && !job.playback.embed) {
        fail("--output: a {} file is a whole character. Add --embed, or write .glb", format.name);
    }
    given.only_if(format.holds(Playback::skinned), {"joints", "key-rate"}, remedy);
    given.only_if(!form || format.holds(*form), {"playback"}, remedy);
    if (format.keys_on_frames && job.playback.key_rate.mode == KeyRate::Mode::adaptive) {
        fail("--key-rate adaptive: engines read only the keys on a frame from {}. Give a rate such "
             "as 120, or write .glb",
             format.name);
    }
    given.only_if(!form || form == Playback::skinned, {"joints", "key-rate"},
                  "here. It needs --playback skinned");
    given.only_if(form == Playback::morph, {"max-targets"}, "here. It needs --playback morph");
    if (job.name.find('/') != std::string::npos) {
        fail("--name: '{}' has a '/', which engines read as a path. Leave it out", job.name);
    }
    if (job.name.empty()) {
        job.name = kind_row(job.kind).name;
    }
    given.only_if(!format.has_sections || job.playback.engine == Engine::unity, {"engine"}, remedy);
    if (job.playback.engine == Engine::godot) {
        check_godot_name(job.name);
    }
    // Unity joins a skin's own keys as it does the character's, so only a static trail needs this.
    if (job.playback.engine == Engine::unity && !given.has("resample") &&
        form.value_or(format.forms.front()) == Playback::still) {
        job.motion.resample = {Resampling::Mode::cubic};
    }
    return format;
}

} // namespace trailbake
