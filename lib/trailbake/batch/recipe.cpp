#include "trailbake/batch/recipe.h"

#include "trailbake/bake/options/values.h"
#include "trailbake/bake/ours.h"

namespace trailbake {
namespace {

/// An object of options, and where it stands in the file.
struct OptionSet {
    std::string place;
    const Json* options = nullptr;
};

const Json& require_object(const Json& value, const std::string& place) {
    if (!value.is_object()) {
        fail_at(place, "{:.60} has the wrong type. Give an object in braces", value.dump());
    }
    return value;
}

void check_keys(const OptionSet& set, const std::vector<std::string>& known) {
    for (const auto& item : require_object(*set.options, set.place).items()) {
        if (!contains(known, item.key())) {
            throw Error(fmt::format("{}: unknown key '{}'. The nearest is {}",
                                    set.place.empty() ? "the top level" : set.place, item.key(),
                                    nearest_names(item.key(), known, 1)),
                        member_place(set.place, item.key()));
        }
    }
}

/// Appends the set's presets, each after its own, and then the set, which is `depth` sets deep.
void add_with_presets(std::vector<OptionSet>& sets, const OptionSet& set, const Json& presets,
                      std::size_t depth = 1) {
    // Presets that name each other would go on for ever.
    constexpr std::size_t most_sets = 256;
    const Json named = require_object(*set.options, set.place).value("preset", Json::array());
    for (const Json& name : named.is_array() ? named : Json::array({named})) {
        if (!name.is_string() || !presets.contains(name.get<std::string>())) {
            std::vector<std::string> names;
            for (const auto& preset : presets.items()) {
                names.push_back(preset.key());
            }
            fail_at(set.place + ".preset", "there is no preset {}. The recipe has {}", name.dump(),
                    names.empty() ? "none" : nearest_names(name.dump(), names));
        }
        if (sets.size() + depth > most_sets) {
            fail_at(set.place + ".preset", "the presets include each other. Remove one");
        }
        const auto key = name.get<std::string>();
        add_with_presets(sets, {"presets." + key, &presets.at(key)}, presets, depth + 1);
    }
    sets.push_back(set);
}

/// The last set that has a key, whose value is the one that counts. Null if none has it.
const OptionSet* winning_set(const std::vector<OptionSet>& sets, const std::string& key) {
    const auto has_key = [&](const OptionSet& set) { return set.options->contains(key); };
    const auto found = std::find_if(sets.rbegin(), sets.rend(), has_key);
    return found != sets.rend() ? &*found : nullptr;
}

const KindRow& kind_of(const std::vector<OptionSet>& sets) {
    const OptionSet* set = winning_set(sets, "kind");
    if (set == nullptr) {
        fail_at(sets.back().place, R"(there is no kind. Add "kind": "trail" or "rope")");
    }
    const Json& name = set->options->at("kind");
    for (const KindRow& kind : all_kinds()) {
        if (name.is_string() && lower_case(trim(name.get<std::string>())) == kind.name) {
            return kind;
        }
    }
    fail_at(set->place + ".kind", "{} is not one of {}", name.dump(), join(names_of(all_kinds())));
}

/// A recipe that was written on Windows must also run elsewhere.
Path with_plain_slashes(std::string text) {
    std::ranges::replace(text, '\\', '/');
    return to_path(text);
}

/// The files that a glob or a list of them matches, each once. A file's own name wins over reading
/// it as a glob.
std::vector<Path> expand_globs(Recipe& recipe, const Json& patterns) {
    const Path folder = recipe.path.parent_path();
    std::vector<Path> files;
    std::set<Path> seen;
    for (const Json& item : patterns.is_array() ? patterns : Json::array({patterns})) {
        const std::string word = value::text("")(item);
        std::vector<Path> paths{plain_path(folder / with_plain_slashes(word))};
        std::error_code missing;
        if (is_glob(word) && !std::filesystem::exists(paths.front(), missing)) {
            paths = expand_glob(folder, with_plain_slashes(word), recipe.folders);
            recipe.globbed.insert(paths.begin(), paths.end());
        }
        if (paths.empty()) {
            fail("'{}' matches no file. Paths start from the recipe's folder", word);
        }
        for (const Path& path : paths) {
            if (seen.insert(path).second) {
                files.push_back(path);
            }
        }
    }
    return files;
}

/// Reads the options that win among `sets`. Defaults and presets may hold options of other
/// kinds, which are passed over.
Override read_sets(Recipe& recipe, const KindRow& kind, const std::vector<OptionSet>& sets) {
    check_keys(sets.back(), keys_of({&kind, 1}));
    Override read{.values = {{kind.kind}}};
    for (const Option& option : kind.options) {
        const OptionSet* set = winning_set(sets, option.name);
        if (set == nullptr) {
            continue;
        }
        const Json& value = set->options->at(option.name);
        read.options.push_back(&option);
        if (option.recorded != Option::Recorded::never || option.varies != Option::Varies::never) {
            read.text += Json{option.name, value}.dump();
        }
        if (value.is_null()) {
            continue;
        }
        within_value(set->place + "." + option.name, [&] {
            if (option.role == Option::Role::input) {
                read.inputs = expand_globs(recipe, value);
            } else if (option.role == Option::Role::globs) {
                set_option(read.values, option, mapped(expand_globs(recipe, value), to_text));
            } else if (option.role == Option::Role::weapon) {
                read.weapons = expand_globs(recipe, value);
                set_option(read.values, option,
                           read.weapons.empty() ? Json() : Json(to_text(read.weapons.front())));
            } else {
                set_option(read.values, option, value);
                for (Path* path : option.paths(read.values.job)) {
                    *path =
                        plain_path(recipe.path.parent_path() / with_plain_slashes(to_text(*path)));
                }
            }
        });
    }
    return read;
}

Override read_override(Recipe& recipe, const KindRow& kind, const OptionSet& entry,
                       const Json& presets) {
    std::vector<OptionSet> sets;
    add_with_presets(sets, entry, presets);
    Override change = read_sets(recipe, kind, sets);
    const auto refuse = [&](bool fixed, std::string_view key) {
        if (fixed) {
            fail_at(entry.place, "'{}' cannot change for one clip. Add another bake", key);
        }
    };
    for (const OptionSet& set : sets) {
        refuse(set.options->contains("kind"), "kind");
        refuse(set.options->contains("overrides"), "overrides");
    }
    for (const Option* option : change.options) {
        refuse(option->varies == Option::Varies::never, option->name);
    }
    refuse(change.weapons.size() > 1, "weapon");
    return change;
}

void add_bake(Recipe& recipe, std::vector<OptionSet> sets, const OptionSet& entry,
              const Json& presets) {
    add_with_presets(sets, entry, presets);
    const KindRow& kind = kind_of(sets);
    const Override own = read_sets(recipe, kind, sets);
    RecipeBake bake{.place = entry.place, .draft = own.values, .text = kind.name + own.text};
    for (const OptionSet& set : sets) {
        const std::string place = set.place + ".overrides";
        const Json overrides = set.options->value("overrides", Json::object());
        for (const auto& item : require_object(overrides, place).items()) {
            bake.overrides.push_back(
                read_override(recipe, kind, {place + "." + item.key(), &item.value()}, presets));
            bake.overrides.back().clips = item.key();
        }
    }
    if (bake.draft.job.output.empty()) {
        fail_at(entry.place,
                R"(there is no output. Add one like "output": "baked/{{input}}/{{clip}}.glb")");
    }
    for (const Path& input : own.inputs.empty() ? std::vector<Path>(1) : own.inputs) {
        set_option(bake.draft, find_option(kind.kind, "input"),
                   input.empty() ? Json() : Json(to_text(input)));
        for (const Path& weapon : own.weapons.empty() ? std::vector<Path>(1) : own.weapons) {
            bake.draft.job.trail.blade.weapon.file = weapon;
            bake.job = within_value(entry.place, [&] { return finish_job(bake.draft); });
            recipe.bakes.push_back(bake);
        }
    }
    for (const Override& change : bake.overrides) {
        within_value(entry.place + ".overrides." + change.clips,
                     [&] { finish_job(overridden(bake.draft, change)); });
    }
}

/// A glob such as `*.glb` also finds what the recipe made of other inputs last time.
void drop_own_outputs(Recipe& recipe) {
    // Each output as a glob, with its input, by its text up to any {clip}.
    std::multimap<std::string, std::pair<std::string, Path>, std::less<>> makers;
    for (const RecipeBake& bake : recipe.bakes) {
        const std::string glob = output_glob(bake.job);
        makers.emplace(glob.substr(0, glob.find('*')), std::pair(glob, bake.job.import.input));
    }
    std::erase_if(recipe.bakes, [&](const RecipeBake& bake) {
        const Path& input = bake.job.import.input;
        const std::string identity = path_identity(input);
        const auto makes = [&](const auto& maker) {
            return maker.second.second != input && matches_glob(maker.second.first, identity);
        };
        for (std::size_t size = 0; recipe.globbed.contains(input) && size <= identity.size();
             ++size) {
            const auto alike = makers.equal_range(std::string_view(identity).substr(0, size));
            if (std::any_of(alike.first, alike.second, makes)) {
                return holds_effect(input);
            }
        }
        return false;
    });
}

void read_recipe(Recipe& recipe, const Json& json) {
    require_object(json, "the top level");
    check_keys({"", &json}, {"version", "bakes", "defaults", "presets", "$schema"});
    if (json.value("version", Json()) != recipe_version) {
        fail_at("version", R"(this trailbake reads "version": {}, and the recipe has {})",
                recipe_version, json.contains("version") ? json.at("version").dump() : "none");
    }
    const std::vector<std::string> any_key = keys_of(all_kinds());
    const Json presets = json.value("presets", Json::object());
    for (const auto& preset : require_object(presets, "presets").items()) {
        check_keys({"presets." + preset.key(), &preset.value()}, any_key);
    }
    const Json defaults = json.value("defaults", Json::object());
    check_keys({"defaults", &defaults}, any_key);
    std::vector<OptionSet> common;
    add_with_presets(common, {"defaults", &defaults}, presets);

    if (!json.contains("bakes") || !json.at("bakes").is_array() || json.at("bakes").empty()) {
        fail_at("bakes", "give a list of one bake or more");
    }
    const Json& bakes = json.at("bakes");
    for (std::size_t index = 0; index < bakes.size(); ++index) {
        add_bake(recipe, common, {fmt::format("bakes[{}]", index), &bakes[index]}, presets);
    }
    drop_own_outputs(recipe);
}

Json number_or_text(std::string_view word) {
    const std::optional<double> number = to_number(word);
    // Text keeps any digits that printing a number would drop.
    return number && std::abs(*number) < 1e30 && to_number(format_number(*number)) == number
               ? Json(*number)
               : Json(word);
}

/// A word of the command line, as a person would write it in a recipe.
Json natural_value(const Option& option, const std::string& word) {
    if (option.form == ValueForm::flag) {
        return true;
    }
    const std::vector<Json> numbers = mapped(split(word, ','), number_or_text);
    const bool numeric = (option.form == ValueForm::number || option.form == ValueForm::numbers) &&
                         std::ranges::all_of(numbers, &Json::is_number);
    if (!numeric) {
        return word;
    }
    return numbers.size() == 1 ? numbers.front() : Json(numbers);
}

std::string with_lower_extension(const Path& name) {
    return to_text(name.stem()) + extension_of(name);
}

void expand_steps(const Path& at, std::span<const Path> steps, std::set<Path>& found,
                  std::set<Path>& listed) {
    namespace fs = std::filesystem;
    std::error_code missing;
    if (!at.empty() && !fs::exists(at, missing)) {
        if (const Path above = at.has_parent_path() ? at.parent_path() : ".";
            fs::is_directory(above, missing)) {
            listed.insert(above); // It may appear there.
        }
        return;
    }
    if (steps.empty()) {
        if (fs::is_regular_file(at, missing)) {
            found.insert(plain_path(at));
        }
        return;
    }
    const Path& step = steps.front();
    if (!is_glob(to_text(step))) {
        expand_steps(at / step, steps.subspan(1), found, listed);
        return;
    }
    const Path folder = at.empty() ? "." : at;
    if (!fs::is_directory(folder, missing)) {
        return;
    }
    listed.insert(folder);
    if (step == "**") {
        expand_steps(at, steps.subspan(1), found, listed);
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
        const Path name = entry.path().filename();
        if (to_text(name).starts_with('.')) {
            continue;
        }
        // A link to a folder above would never end.
        if (step == "**" && !entry.is_symlink(missing)) {
            expand_steps(at / name, steps, found, listed);
        } else if (step != "**" &&
                   matches_glob(with_lower_extension(step), with_lower_extension(name))) {
            expand_steps(at / name, steps.subspan(1), found, listed);
        }
    }
}

} // namespace

Recipe load_recipe(const Path& path) {
    Recipe recipe{.path = plain_path(path), .text = read_text_file(path)};
    const Json json = within(to_text(recipe.path), [&] { return parse_json(recipe.text); });
    within_recipe(recipe, [&] { read_recipe(recipe, json); });
    return recipe;
}

void within_recipe(const Recipe& recipe, const std::function<void()>& work) {
    within(to_text(recipe.path), [&] { within_json(recipe.text, work); });
}

std::string describe_failure(const Recipe& recipe, const Error& error) {
    return fmt::format("{}: {}", to_text(recipe.path), with_json_line(recipe.text, error));
}

Draft overridden(Draft draft, const Override& change) {
    for (const Option* option : change.options) {
        option->copy(draft.job, change.values.job);
        draft.given.names.erase(option->name);
    }
    draft.given.names.insert(change.values.given.names.begin(), change.values.given.names.end());
    return draft;
}

std::vector<std::string> keys_of(std::span<const KindRow> kinds) {
    std::vector<std::string> keys{"kind", "preset", "overrides"};
    for (const KindRow& kind : kinds) {
        append(keys, names_of(kind.options));
    }
    return keys;
}

std::string output_glob(const Job& job) {
    return path_identity(output_path(with_any(job, "{clip}"), ""));
}

std::string print_recipe(const Request& request) {
    finish_request(request);
    const KindRow& kind = kind_row(request.kind);
    std::vector<std::string> lines{fmt::format(R"(      "kind": "{}")", kind.name)};
    for (const Option& option : kind.options) {
        if (!request.settings.contains(option.name)) {
            continue;
        }
        const Json uses = mapped(request.settings.at(option.name), [&](const std::string& word) {
            return natural_value(option, word);
        });
        const bool alone = uses.size() == 1 && !(option.repeatable && uses.front().is_array());
        lines.push_back(fmt::format(R"(      "{}": {})", option.name,
                                    format_json_line(alone ? uses.front() : uses)));
    }
    return fmt::format("{{\n  \"version\": {},\n  \"bakes\": [\n    {{\n{}\n    }}\n  ]\n}}\n",
                       recipe_version, join(lines, ",\n"));
}

std::vector<Path> expand_glob(const Path& folder, const Path& pattern, std::set<Path>& listed) {
    std::set<Path> found;
    expand_steps(folder, std::vector<Path>(pattern.begin(), pattern.end()), found, listed);
    return {found.begin(), found.end()};
}

} // namespace trailbake
