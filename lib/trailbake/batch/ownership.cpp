#include "trailbake/bake/ours.h"
#include "trailbake/batch/batch.h"
#include "trailbake/core/paths.h"

namespace trailbake {
namespace {

/// Those that the batch makes or reads.
std::vector<Path> live_files(const Batch& batch) {
    std::vector<Path> files(batch.files_read.begin(), batch.files_read.end());
    for (const BatchItem& item : batch.items) {
        if (item.state != BatchItem::State::empty) {
            files.push_back(item.path);
        }
    }
    return files;
}

std::set<std::string> files_in_use(const Batch& batch, const Ledgers& others) {
    const std::vector<std::string> own = mapped(live_files(batch), path_identity);
    std::set<std::string> in_use(own.begin(), own.end());
    for (const auto& other : others) {
        const Path folder = other.first.parent_path();
        for (const auto& output : other.second.outputs) {
            in_use.insert(path_identity(folder / to_path(output.first)));
            for (const auto& file : output.second.files) {
                in_use.insert(path_identity(folder / to_path(file.first)));
            }
        }
    }
    return in_use;
}

/// Windows and macOS take "É" and "é" for one name, by rules that only the file system knows.
void keep_other_spellings(Batch& batch) {
    if (batch.stale.empty()) {
        return;
    }
    std::error_code missing;
    std::multimap<std::uintmax_t, Path> by_size;
    for (const Path& file : live_files(batch)) {
        by_size.emplace(std::filesystem::file_size(file, missing), file);
    }
    std::erase_if(batch.stale, [&](const Path& path) {
        const auto alike = by_size.equal_range(std::filesystem::file_size(path, missing));
        return std::any_of(alike.first, alike.second, [&](const auto& live) {
            return std::filesystem::equivalent(path, live.second, missing);
        });
    });
}

} // namespace

void refuse_foreign_output(const Recipe& recipe, const BatchOptions& options, const Path& output) {
    const auto is_ours = [&](const Bytes& bytes) {
        const auto has_made = [&, hash = content_hash(bytes)](const Path& maker,
                                                              const Ledger& ledger) {
            const auto made = ledger.made.find(real_name(maker, output));
            return made != ledger.made.end() && made->second == hash;
        };
        return has_made(recipe.path, options.ledger) ||
               std::ranges::any_of(
                   options.others,
                   [&](const auto& other) { return has_made(other.first, other.second); }) ||
               is_bare_output(bytes, output);
    };
    refuse_foreign_file(output, is_ours,
                        "Give the bake another output, or replace the file with --force");
}

void find_stale(const Recipe& recipe, const BatchOptions& options, Batch& batch) {
    const std::set<std::string> in_use = files_in_use(batch, options.others);
    for (const auto& made : options.ledger.made) {
        const Path path = from_ledger(recipe, made.first);
        // Where a link has taken the place of the file or its folder, the file is another one.
        std::error_code missing;
        if (!std::filesystem::is_regular_file(path, missing) ||
            real_name(recipe.path, path) != made.first) {
            continue;
        }
        const auto made_too = [&](const auto& other) {
            return other.second.made.contains(real_name(other.first, path));
        };
        if (std::ranges::any_of(options.others, made_too)) {
            continue;
        }
        batch.ledger.made.insert(made);
        // While any bake is unplanned, there is no telling what it makes.
        if (batch.failures.empty() && !in_use.contains(path_identity(path))) {
            batch.stale.push_back(path);
        }
    }
    keep_other_spellings(batch);
}

void claim_outputs(const Recipe& recipe, Batch& batch) {
    for (const BatchItem& item : batch.items) {
        if (item.state == BatchItem::State::baked || item.state == BatchItem::State::unchanged) {
            batch.ledger.made[real_name(recipe.path, item.path)] = item.record.hash;
        }
    }
}

} // namespace trailbake
