#include "trailbake/bake/plan.h"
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

/// The start of a long name, and a hash that keeps it apart from others with that start.
std::string shortened(const std::string& name, std::size_t longest) {
    if (name.size() <= longest) {
        return name;
    }
    const std::string mark = '~' + content_hash(name).substr(0, 8);
    std::size_t kept = longest - mark.size();
    while (kept > 0 && (static_cast<unsigned char>(name[kept]) & 0xC0U) == 0x80U) {
        --kept; // Not within a character.
    }
    return name.substr(0, kept) + mark;
}

// One pass, so that a name which itself holds a field stays text.
Path fill_fields(const Job& job, const std::string& clip, std::size_t longest) {
    std::string path;
    const std::string pattern = to_text(job.output);
    for (std::string_view rest = pattern; !rest.empty();) {
        if (rest.starts_with(clip_field)) {
            path += shortened(safe_file_name(clip), longest);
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

} // namespace

bool names_each_weapon(const Job& job) {
    return to_text(job.output).find(weapon_field) != std::string::npos;
}

bool writes_each_clip(const Job& job) {
    return to_text(job.output).find(clip_field) != std::string::npos;
}

Job with_any(Job job, std::string_view field) {
    std::string text = to_text(job.output);
    replace_all(text, field, "*");
    job.output = to_path(text);
    return job;
}

Path output_path(const Job& job, const std::string& clip) {
    constexpr std::size_t longest_file_name = 255; // Bytes, on all common file systems.
    constexpr std::size_t shortened_clip_name = 100;
    const Path whole = fill_fields(job, clip, std::string::npos);
    const bool fits = std::ranges::all_of(
        whole, [](const Path& step) { return to_text(step).size() <= longest_file_name; });
    return fits ? whole : fill_fields(job, clip, shortened_clip_name);
}

} // namespace trailbake
