#pragma once

#include "trailbake/review/played.h"

namespace trailbake {

struct DiffOptions {
    double tolerance = 1e-4; ///< Metres: far below what is seen, and far above a float's rounding.
    bool notes = false;      ///< Whether the text lists each note. JSON always does.
};

enum class ChangeKind { position, uv, color, normal, material, timing, missing };

/// One way in which two files differ in what a player would show or act on.
struct Change {
    ChangeKind kind = ChangeKind::position;
    std::string detail; ///< For people. Empty for a move that only its distance describes.
    std::string clip;   ///< Empty if the change belongs to none.
    std::string part;   ///< A mesh, a line of the metadata, or a sampled bone.
    /// When it is played or, in a static trail, when the vertex was born.
    std::optional<double> time;
    std::optional<double> distance; ///< Metres, for a position.
    std::string file;
};

/// An option or a derived figure that differs. It never fails a comparison.
struct Note {
    std::string file;
    std::string key; ///< Its path in the metadata: "options.tolerance".
    /// Its value in each file as JSON text, shortened if long; empty where it is absent.
    std::array<std::string, 2> values;
};

struct Comparison {
    std::size_t files = 0;
    std::vector<Change> changes; ///< The two sides mean the same if there is none.
    std::optional<Change> worst; ///< The largest move, even if it is within the tolerance.
    std::vector<Note> notes;
    std::vector<std::string> warnings; ///< What could not be read, and so was not compared.
};

/// Compares by meaning: two files, or the baked files at each relative path within two folders.
Comparison compare_paths(const Path& first, const Path& second, const DiffOptions& options);

/// For people: a line for each change, then the worst move, any notes and the verdict.
std::string comparison_text(const Comparison& comparison, const DiffOptions& options);
Json comparison_json(const Comparison& comparison, const DiffOptions& options);

/// Markdown for a code review, and its pictures. Each is a path with its bytes, the Markdown last.
/// `first` and `second` are what was compared.
std::vector<std::pair<Path, Bytes>> diff_report(const Comparison& comparison, const Path& first,
                                                const Path& second, const Path& report,
                                                const DiffOptions& options);

/// The pictures of the report at this path, by its `text`; empty unless that is as we wrote it.
std::optional<std::vector<Path>> report_pictures(const Path& report, std::string_view text);

} // namespace trailbake
