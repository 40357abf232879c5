// --layer KEY=VALUE,..., which in a recipe may be an object too.
#include "trailbake/bake/options/groups.h"

namespace trailbake {
namespace {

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

} // namespace trailbake
