#include "trailbake/review/diff/compare.h"

#include <set>

namespace trailbake {
namespace {

Json change_json(const Change& change) {
    constexpr std::array kinds{"position", "uv",     "color",  "normal",
                               "material", "timing", "missing"};
    const auto text = [](const std::string& value) { return value.empty() ? Json() : Json(value); };
    const auto number = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
    return {{"kind", kinds[static_cast<std::size_t>(change.kind)]},
            {"file", change.file},
            {"mesh", text(change.part)},
            {"clip", text(change.clip)},
            {"time", number(change.time)},
            {"distance", number(change.distance)},
            {"detail", change.detail}};
}

} // namespace

std::string only_in(std::string_view what, bool first) {
    return fmt::format("the {} is only in {}", what, first ? 'A' : 'B');
}

std::string change_text(const Change& change) {
    std::string line;
    if (!change.part.empty()) {
        line += change.part + ": ";
    }
    line += change.detail;
    if (!change.clip.empty()) {
        line += change.distance ? " in clip " + change.clip : " (" + change.clip + ")";
    }
    if (change.time && (!change.distance || change.detail.starts_with("moved"))) {
        line += fmt::format(" at {:.4f} s", *change.time);
    }
    return line;
}

std::string note_text(const Note& note) {
    const auto shown = [](const std::string& value) { return value.empty() ? "unset" : value; };
    return fmt::format("{}: {} -> {}", note.key, shown(note.values[0]), shown(note.values[1]));
}

std::string verdict_text(const Comparison& comparison, const DiffOptions& options) {
    std::set<std::string_view> changed;
    for (const Change& change : comparison.changes) {
        changed.insert(change.file);
    }
    const std::string tolerance = fmt::format("{:g} mm", options.tolerance * 1000);
    const std::size_t files = comparison.files;
    if (changed.empty()) {
        return (files == 1 ? "The same" : fmt::format("All {} files are the same", files)) +
               fmt::format(" within {}.", tolerance);
    }
    const std::string share =
        files == 1 ? "" : fmt::format(" in {} of {} files", changed.size(), files);
    return fmt::format("Different{}, at a tolerance of {}.", share, tolerance);
}

std::string comparison_text(const Comparison& comparison, const DiffOptions& options) {
    std::string text;
    for (const Change& change : comparison.changes) {
        text += fmt::format("changed  {}: {}\n", change.file, change_text(change));
    }
    if (const std::optional<Change>& worst = comparison.worst) {
        text += fmt::format("worst    {}: {}\n", worst->file, change_text(*worst));
    }
    if (options.notes) {
        for (const Note& note : comparison.notes) {
            text += fmt::format("note     {}: {}\n", note.file, note_text(note));
        }
    } else if (!comparison.notes.empty()) {
        text += "note     Some options or figures differ. --notes lists them.\n";
    }
    return text + verdict_text(comparison, options) + '\n';
}

Json comparison_json(const Comparison& comparison, const DiffOptions& options) {
    const auto notes = mapped(comparison.notes, [](const Note& note) {
        return Json{
            {"file", note.file}, {"key", note.key}, {"a", note.values[0]}, {"b", note.values[1]}};
    });
    return {{"same", comparison.changes.empty()},
            {"tolerance", options.tolerance},
            {"files", comparison.files},
            {"worst", comparison.worst ? change_json(*comparison.worst) : Json()},
            {"changes", mapped(comparison.changes, change_json)},
            {"notes", notes}};
}

} // namespace trailbake
