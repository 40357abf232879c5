#include "trailbake/bake/output_names.h"

#include "trailbake/core/text.h"

namespace trailbake {
namespace {

constexpr std::string_view clip_field = "{clip}";
constexpr std::string_view input_field = "{input}";
constexpr std::string_view weapon_field = "{weapon}";

/// A name that is one plain file name on Windows, macOS and Linux, and cannot leave its folder.
std::string safe_file_name(std::string name) {
    for (char& letter : name) {
        const bool control = static_cast<unsigned char>(letter) < ' ';
        if (control || std::string_view(R"(<>:"/\|?*)").find(letter) != std::string_view::npos) {
            letter = '_';
        }
    }
    if (name.empty() || name.back() == '.' || name.back() == ' ') {
        name += '_';
    }
    const std::string stem = lower_case(name.substr(0, name.find('.')));
    const bool device = stem == "con" || stem == "prn" || stem == "aux" || stem == "nul" ||
                        matches_glob("com?", stem) || matches_glob("lpt?", stem);
    const bool reserved = device && (stem.size() == 3 || to_number(stem.substr(3)));
    return reserved ? '_' + name : name;
}

/// A rope may have a file of points in place of an input, or no file at all.
std::string input_name(const Job& job) {
    if (!job.import.input.empty()) {
        return to_text(job.import.input.stem());
    }
    const Path* file = job.rope.points ? std::get_if<Path>(&*job.rope.points) : nullptr;
    return file != nullptr ? to_text(file->stem()) : job.name;
}

} // namespace

bool writes_each_clip(const Job& job) {
    return to_text(job.output).find(clip_field) != std::string::npos;
}

bool names_each_weapon(const Job& job) {
    return to_text(job.output).find(weapon_field) != std::string::npos;
}

// One pass, so that a name which itself holds a field stays text.
Path output_path(const Job& job, const std::string& clip) {
    std::string path;
    const std::string pattern = to_text(job.output);
    for (std::string_view rest = pattern; !rest.empty();) {
        if (rest.starts_with(clip_field)) {
            path += safe_file_name(clip);
            rest.remove_prefix(clip_field.size());
        } else if (rest.starts_with(input_field)) {
            path += safe_file_name(input_name(job));
            rest.remove_prefix(input_field.size());
        } else if (rest.starts_with(weapon_field) && !job.trail.blade.weapon.file.empty()) {
            path += safe_file_name(to_text(job.trail.blade.weapon.file.stem()));
            rest.remove_prefix(weapon_field.size());
        } else {
            path += rest.front();
            rest.remove_prefix(1);
        }
    }
    return to_path(path);
}

std::string path_identity(const Path& path) {
    std::error_code ignored;
    const Path full = std::filesystem::absolute(path, ignored);
    const Path resolved = std::filesystem::weakly_canonical(full, ignored);
    return lower_case(to_text(resolved.empty() ? full : resolved));
}

} // namespace trailbake
