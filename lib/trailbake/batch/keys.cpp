#include "trailbake/batch/keys.h"

#include "trailbake/batch/ledger.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/paths.h"
#include "trailbake/core/text.h"

namespace trailbake {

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
