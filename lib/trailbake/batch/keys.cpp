#include "trailbake/batch/keys.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/files.h"
#include "trailbake/core/text.h"

namespace trailbake {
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
    std::vector<std::string> parts{program};
    for (const RecipeBake* bake : bakes) {
        parts.insert(parts.end(), {bake->place, bake->text, join(bake->job.clips, "\n")});
        for (const Override& change : bake->overrides) {
            parts.insert(parts.end(), {change.clips, change.text});
        }
        for (const Path& file : files_named(bake->job)) {
            parts.push_back(ledger_name(recipe, file));
        }
    }
    return content_hash(join(parts, "\x1E"));
}

std::string target_key(const std::string& program, const Recipe& recipe, const Target& target) {
    std::vector<std::string> parts{program, target.text};
    for (const Path& file : target.files) {
        parts.push_back(ledger_name(recipe, file));
    }
    for (const Task& task : target.tasks) {
        parts.emplace_back();
        for (const Clip* clip : task.clips) {
            parts.push_back(clip->name);
        }
    }
    return content_hash(join(parts, "\x1E"));
}

} // namespace trailbake
