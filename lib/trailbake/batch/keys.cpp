#include "trailbake/batch/keys.h"

#include "trailbake/batch/words.h"
#include "trailbake/core/error.h"
#include "trailbake/core/hash.h"

namespace trailbake {
namespace {

void append_key(std::string& key, std::string_view part) {
    key += fmt::format("{}:{}", part.size(), part);
}

void append_key(std::string& key, const Recipe& recipe, const Request& request) {
    append_key(key, kind_name(request.kind));
    const auto relative = [&](const Path& path) { return to_path(ledger_name(recipe, path)); };
    for (const auto& setting : with_paths(request, relative).settings) {
        append_key(key, fmt::format("{} {}", setting.first, setting.second.size()));
        for (const std::string& word : setting.second) {
            append_key(key, word);
        }
    }
}

} // namespace

std::string ledger_name(const Recipe& recipe, const Path& path) {
    const Path relative =
        path.lexically_normal().lexically_relative(recipe.path.parent_path() / ".");
    return to_text(relative.empty() ? path : relative);
}

Path from_ledger(const Recipe& recipe, const std::string& name) {
    return (recipe.path.parent_path() / to_path(name)).lexically_normal();
}

std::string input_key(const std::string& program, const Recipe& recipe,
                      const std::vector<const RecipeBake*>& bakes) {
    std::string key = program;
    for (const RecipeBake* bake : bakes) {
        append_key(key, bake->place);
        append_key(key, recipe, bake->request);
        for (const Override& change : bake->overrides) {
            append_key(key, change.clips);
            append_key(key, recipe, {bake->request.kind, change.settings});
        }
    }
    return content_hash(key);
}

std::string target_key(const std::string& program, const Recipe& recipe, const Target& target) {
    std::string key = program;
    for (Request request : target.requests) {
        request.settings.erase("clip");
        append_key(key, recipe, request);
    }
    for (const Task& task : target.tasks) {
        append_key(key, "clips");
        for (const Clip* clip : task.clips) {
            append_key(key, clip->name);
        }
    }
    return content_hash(key);
}

} // namespace trailbake
