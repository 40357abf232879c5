#include "trailbake/batch/ledger.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/files.h"

#include <nlohmann/json.hpp>

namespace trailbake {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OutputRecord, key, files, hash, summary, error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InputRecord, outputs, patterns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ledger, inputs, outputs)

namespace {

std::filesystem::file_time_type written_at(const Path& path) {
    std::error_code missing;
    return std::filesystem::last_write_time(path, missing);
}

} // namespace

Path ledger_path(const Path& recipe) {
    return Path(recipe) += ".state";
}

Ledger load_ledger(const Path& path) {
    try {
        return nlohmann::json::parse(read_file(path)).get<Ledger>();
    } catch (const Error&) {
        return {};
    } catch (const nlohmann::json::exception&) {
        return {};
    }
}

std::string format_ledger(const Ledger& ledger) {
    return nlohmann::json(ledger).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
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
