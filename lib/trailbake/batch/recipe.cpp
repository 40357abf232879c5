#include "trailbake/batch/recipe.h"

#include "trailbake/batch/glob.h"
#include "trailbake/batch/words.h"
#include "trailbake/core/error.h"
#include "trailbake/core/text.h"

#include <nlohmann/json.hpp>

namespace trailbake {
namespace {

/// An object of options, and where it stands in the file.
struct Layer {
    std::string place;
    const Json* options = nullptr;
};

/// The keys of a layer that are not options.
constexpr std::array structure_keys{"kind", "preset", "overrides"};

/// These say which bake it is, so one clip cannot change them.
constexpr std::array fixed_keys{"kind", "input", "clip", "clips-from", "unit-scale", "overrides"};

const Json& require_object(const Json& value, const std::string& place) {
    if (!value.is_object()) {
        fail("{}: {:.60} has the wrong type. Give an object in braces", place, value.dump());
    }
    return value;
}

void check_keys(const Layer& layer, const std::vector<std::string>& known) {
    for (const auto& item : require_object(*layer.options, layer.place).items()) {
        if (std::find(known.begin(), known.end(), item.key()) == known.end()) {
            fail("{}: unknown key '{}'. The nearest is {}", layer.place, item.key(),
                 nearest_names(item.key(), known, 1));
        }
    }
}

std::vector<std::string> keys_of(const std::vector<Kind>& kinds) {
    std::vector<std::string> keys(structure_keys.begin(), structure_keys.end());
    for (const Kind kind : kinds) {
        for (const Option& option : options_of(kind)) {
            keys.push_back(option.name);
        }
    }
    return keys;
}

/// Appends the layer's presets, each after its own, and then the layer.
void add_with_presets(std::vector<Layer>& layers, const Layer& layer, const Json& presets) {
    // Presets that name each other would go on for ever.
    constexpr std::size_t most_layers = 256;
    const std::size_t slot = layers.size();
    layers.push_back(layer);
    const Json named = require_object(*layer.options, layer.place).value("preset", Json::array());
    for (const Json& name : named.is_array() ? named : Json::array({named})) {
        if (!name.is_string() || !presets.contains(name.get<std::string>())) {
            std::vector<std::string> names;
            for (const auto& preset : presets.items()) {
                names.push_back(preset.key());
            }
            fail("{}.preset: there is no preset {}. The recipe has {}", layer.place, name.dump(),
                 names.empty() ? "none" : nearest_names(name.dump(), names));
        }
        if (layers.size() > most_layers) {
            fail("{}.preset: the presets include each other. Remove one", layer.place);
        }
        const auto key = name.get<std::string>();
        add_with_presets(layers, {"presets." + key, &presets.at(key)}, presets);
    }
    const auto own = layers.begin() + static_cast<std::ptrdiff_t>(slot);
    std::rotate(own, own + 1, layers.end());
}

Kind kind_of(const std::vector<Layer>& layers) {
    const auto layer = std::find_if(layers.rbegin(), layers.rend(), [](const Layer& each) {
        return each.options->contains("kind");
    });
    if (layer == layers.rend()) {
        fail(R"({}: there is no kind. Add "kind": "trail" or "rope")", layers.back().place);
    }
    const Json& name = layer->options->at("kind");
    for (const Kind kind : recipe_kinds()) {
        if (name.is_string() && lower_case(trim(name.get<std::string>())) == kind_name(kind)) {
            return kind;
        }
    }
    fail(R"({}.kind: {} is not "trail", "rope" or "sample")", layer->place, name.dump());
}

/// A file's own name wins over reading it as a glob.
std::vector<std::string> expand_path(Recipe& recipe, const Option& option, std::string word) {
    // A recipe that was written on Windows must also run elsewhere.
    std::replace(word.begin(), word.end(), '\\', '/');
    const Path folder = recipe.path.parent_path();
    const Path literal = (folder / to_path(word)).lexically_normal();
    std::error_code missing;
    if (!option.repeatable || !is_glob(word) || std::filesystem::exists(literal, missing)) {
        return {to_text(literal)};
    }
    std::vector<std::string> paths;
    for (const Path& path : expand_glob(folder, to_path(word), recipe.folders)) {
        paths.push_back(to_text(path));
    }
    if (paths.empty()) {
        fail("'{}' matches no file. Paths start from the recipe's folder", word);
    }
    return paths;
}

/// Each word is read once here, so that a bad value is reported where it stands.
std::vector<std::string> read_words(Recipe& recipe, Kind kind, Option option, const Json& value) {
    option.repeatable = option.repeatable || option.name == "input";
    std::vector<std::string> words;
    for (const std::string& word : to_words(option, value)) {
        const std::vector<std::string> expanded = is_path(option, word) && !word.empty()
                                                      ? expand_path(recipe, option, word)
                                                      : std::vector{word};
        words.insert(words.end(), expanded.begin(), expanded.end());
    }
    Job scratch{kind};
    for (const std::string& word : words) {
        option.read(scratch, word, unknown_frame_rate);
    }
    return words;
}

/// Defaults and presets may hold options of other kinds, which are passed over.
Settings read_settings(Recipe& recipe, Kind kind, const std::vector<Layer>& layers) {
    check_keys(layers.back(), keys_of({kind}));
    std::map<std::string, Layer> winners;
    for (const Layer& layer : layers) {
        for (const auto& item : layer.options->items()) {
            winners[item.key()] = layer;
        }
    }
    Settings settings;
    for (const auto& winner : winners) {
        const std::string& key = winner.first;
        if (const Option* option = find_option(kind, key)) {
            settings[key] = within(winner.second.place + "." + key, [&] {
                return read_words(recipe, kind, *option, winner.second.options->at(key));
            });
        }
    }
    return settings;
}

std::vector<Override> read_overrides(Recipe& recipe, Kind kind, const std::vector<Layer>& layers,
                                     const Json& presets) {
    std::vector<Override> overrides;
    for (const Layer& layer : layers) {
        if (!layer.options->contains("overrides")) {
            continue;
        }
        const std::string place = layer.place + ".overrides";
        for (const auto& item : require_object(layer.options->at("overrides"), place).items()) {
            std::vector<Layer> own;
            add_with_presets(own, {place + "." + item.key(), &item.value()}, presets);
            for (const char* key : fixed_keys) {
                if (std::any_of(own.begin(), own.end(),
                                [&](const Layer& part) { return part.options->contains(key); })) {
                    fail("{}: '{}' cannot change for one clip. Add another bake", own.back().place,
                         key);
                }
            }
            overrides.push_back({item.key(), read_settings(recipe, kind, own)});
        }
    }
    return overrides;
}

void add_bake(Recipe& recipe, std::vector<Layer> layers, const Layer& entry, const Json& presets) {
    add_with_presets(layers, entry, presets);
    const Kind kind = kind_of(layers);
    RecipeBake bake{entry.place,
                    {kind, overridden({}, read_settings(recipe, kind, layers))},
                    read_overrides(recipe, kind, layers, presets)};
    Settings& settings = bake.request.settings;
    if (!settings.contains("output")) {
        fail(R"({}: there is no output. Add one like "output": "baked/{{input}}/{{clip}}.glb")",
             entry.place);
    }
    std::vector<std::string> inputs;
    if (settings.contains("input")) {
        inputs = settings["input"];
        settings["input"].resize(1);
    }
    within(entry.place, [&] { make_job(bake.request); });
    for (const Override& change : bake.overrides) {
        within(entry.place + ".overrides." + change.clips, [&] {
            make_job({kind, overridden(settings, change.settings)});
        });
    }
    if (inputs.empty()) {
        recipe.bakes.push_back(bake);
    }
    std::set<std::string> seen; // Two globs may match one file.
    for (const std::string& input : inputs) {
        if (seen.insert(input).second) {
            settings["input"] = {input};
            recipe.bakes.push_back(bake);
        }
    }
}

void read_recipe(Recipe& recipe, const Json& json) {
    check_keys({"the top level", &json}, {"version", "bakes", "defaults", "presets", "$schema"});
    if (json.value("version", Json()) != recipe_version) {
        fail(R"(version: this trailbake reads "version": {}, and the recipe has {})",
             recipe_version, json.contains("version") ? json.at("version").dump() : "none");
    }
    const std::vector<std::string> any_key = keys_of(recipe_kinds());
    const Json presets = json.value("presets", Json::object());
    for (const auto& preset : require_object(presets, "presets").items()) {
        check_keys({"presets." + preset.key(), &preset.value()}, any_key);
    }
    const Json defaults = json.value("defaults", Json::object());
    check_keys({"defaults", &defaults}, any_key);
    std::vector<Layer> common;
    add_with_presets(common, {"defaults", &defaults}, presets);

    if (!json.contains("bakes") || !json.at("bakes").is_array() || json.at("bakes").empty()) {
        fail("bakes: give a list of one bake or more");
    }
    const Json& bakes = json.at("bakes");
    for (std::size_t index = 0; index < bakes.size(); ++index) {
        add_bake(recipe, common, {fmt::format("bakes[{}]", index), &bakes[index]}, presets);
    }
}

} // namespace

Recipe load_recipe(const Path& path) {
    const Bytes text = read_file(path);
    Recipe recipe{path.lexically_normal()};
    within(to_text(path), [&] { read_recipe(recipe, parse_json(text)); });
    return recipe;
}

Settings overridden(Settings settings, const Settings& changes) {
    for (const auto& change : changes) {
        if (change.second.empty()) {
            settings.erase(change.first);
        } else {
            settings[change.first] = change.second;
        }
    }
    return settings;
}

std::string print_recipe(const Request& request) {
    make_job(request);
    Json bake{{"kind", kind_name(request.kind)}};
    for (const Option& option : options_of(request.kind)) {
        if (const auto found = request.settings.find(option.name);
            found != request.settings.end()) {
            bake[option.name] = from_words(option, found->second);
        }
    }
    std::vector<std::string> lines;
    for (const auto& item : bake.items()) {
        lines.push_back(
            fmt::format("      \"{}\": {}", item.key(), format_json_line(item.value())));
    }
    return fmt::format("{{\n  \"version\": {},\n  \"bakes\": [\n    {{\n{}\n    }}\n  ]\n}}\n",
                       recipe_version, join(lines, ",\n"));
}

} // namespace trailbake
