#include "trailbake/batch/ledger.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/paths.h"

#include <nlohmann/json.hpp>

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

} // namespace trailbake
