#include "trailbake/batch/ledger.h"

namespace trailbake {

// Earlier releases stored no sizes.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(OutputRecord, key, files, hash, summary, error,
                                                bytes, counts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InputRecord, outputs, patterns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ledger, inputs, outputs, made)

namespace {

std::filesystem::file_time_type written_at(const Path& path) {
    std::error_code missing;
    return std::filesystem::last_write_time(path, missing);
}

/// Release 0.1.0 stored one ledger, which does not say whose it is. Only the state's name can.
Ledgers from_lone_ledger(const nlohmann::json& json, const Path& state) {
    const Path recipe = ledger_key(state).replace_extension();
    Ledger ledger;
    json.at("inputs").get_to(ledger.inputs);
    json.at("outputs").get_to(ledger.outputs);
    for (const auto& output : ledger.outputs) {
        if (!output.second.hash.empty()) {
            const Path path = recipe.parent_path() / to_path(output.first);
            ledger.made[real_name(recipe, path)] = output.second.hash;
        }
    }
    return state.extension() == ".state" ? Ledgers{{recipe, ledger}} : Ledgers();
}

} // namespace

Path ledger_path(const Path& recipe) {
    return Path(recipe) += ".state";
}

Path ledger_key(const Path& recipe) {
    // A link to a recipe in another folder is another recipe: its paths start elsewhere.
    return real_path(recipe.parent_path()) / recipe.filename();
}

Ledgers load_ledgers(const Path& state) {
    try {
        const nlohmann::json json = nlohmann::json::parse(read_file(state));
        if (!json.contains("recipes")) {
            return from_lone_ledger(json, state);
        }
        Ledgers ledgers;
        for (const auto& entry : json.at("recipes").items()) {
            const Path recipe = ledger_key(state.parent_path() / to_path(entry.key()));
            if (std::error_code missing; std::filesystem::exists(recipe, missing)) {
                entry.value().get_to(ledgers[recipe]);
            }
        }
        return ledgers;
    } catch (const Error&) {
        return {};
    } catch (const nlohmann::json::exception&) {
        return {};
    }
}

std::string format_ledgers(const Ledgers& ledgers, const Path& state) {
    const Path folder = real_path(state.parent_path());
    nlohmann::json json;
    for (const auto& entry : ledgers) {
        json["recipes"][to_text(entry.first.lexically_proximate(folder))] = entry.second;
    }
    return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

bool is_state(std::string_view text) {
    const nlohmann::json json = nlohmann::json::parse(text, nullptr, false);
    if (json.is_discarded()) {
        return text.starts_with(R"({"recipes":{")") || text.starts_with(R"({"inputs":{")");
    }
    try {
        if (json.contains("recipes")) {
            return json.size() == 1 &&
                   !json.at("recipes").get<std::map<std::string, Ledger>>().empty();
        }
        from_lone_ledger(json, {});
        return json.size() == 2;
    } catch (const nlohmann::json::exception&) {
        return false;
    }
}

std::string real_name(const Path& recipe, const Path& path) {
    return to_text(real_path(path).lexically_proximate(real_path(recipe.parent_path())));
}

std::string file_hash(const Path& path) {
    try {
        return std::filesystem::exists(path) ? content_hash(read_file(path)) : "absent";
    } catch (const std::runtime_error&) {
        return "absent";
    }
}

std::string InputHashes::of(const Path& path) {
    {
        const std::scoped_lock lock(mutex);
        if (const auto found = entries.find(path); found != entries.end()) {
            return found->second.hash;
        }
    }
    const auto written = written_at(path);
    Entry entry{file_hash(path), written};
    const std::scoped_lock lock(mutex);
    return entries.emplace(path, std::move(entry)).first->second.hash;
}

bool InputHashes::changed(const Path& path) {
    const auto written = written_at(path);
    const std::scoped_lock lock(mutex);
    const auto found = entries.find(path);
    return found == entries.end() || found->second.written != written;
}

std::string ledger_name(const Recipe& recipe, const Path& path) {
    const Path folder = recipe.path.parent_path();
    const Path relative = path.lexically_relative(folder / ".");
    if (!relative.empty() &&
        (*relative.begin() != ".." || real_path(folder / relative) == real_path(path))) {
        return to_text(relative);
    }
    return to_text(std::filesystem::absolute(path));
}

Path from_ledger(const Recipe& recipe, const std::string& name) {
    return plain_path(recipe.path.parent_path() / to_path(name));
}

std::string input_key(const std::string& program, const Recipe& recipe,
                      const std::vector<const RecipeBake*>& bakes) {
    std::vector<std::string> parts{program};
    // The same words lead elsewhere once the recipe or a link has moved.
    const auto add_output = [&](const Path& output) {
        if (!output.empty()) {
            append(parts, {ledger_name(recipe, output), real_name(recipe.path, output)});
        }
    };
    for (const RecipeBake* bake : bakes) {
        append(parts, {bake->place, bake->text, join(bake->job.clips, "\n")});
        add_output(bake->job.output);
        for (const Override& change : bake->overrides) {
            add_output(change.values.job.output);
            append(parts, {change.clips, change.text});
        }
        for (const Path& file : files_named(bake->job)) {
            parts.push_back(ledger_name(recipe, file));
        }
    }
    return content_hash(join(parts, "\x1E"));
}

std::string target_key(const std::string& program, const Recipe& recipe, const Target& target) {
    std::vector<std::string> parts{program, target.text};
    for (const Task& task : target.tasks) {
        parts.emplace_back();
        for (const Path& file : files_named(task.shared->job)) {
            parts.push_back(ledger_name(recipe, file));
        }
        for (const Clip* clip : task.casting.clips) {
            parts.push_back(clip->name);
        }
    }
    return content_hash(join(parts, "\x1E"));
}

} // namespace trailbake
