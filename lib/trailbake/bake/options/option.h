#pragma once

#include "trailbake/bake/job.h"
#include "trailbake/core/json.h"

namespace trailbake {

/// What a value looks like in a recipe, besides the text that the command line takes.
enum class Shape {
    flag,          ///< true or false.
    text,          ///< Text only.
    path,          ///< Text that names a file, relative to the recipe.
    number,        ///< A number.
    numbers,       ///< A number or an array of them: a vector, a colour, a list of times.
    span,          ///< A number, or [from, to].
    keys,          ///< A number, or [[key, value], ...].
    keys_or_file,  ///< The same, or the name of a JSON or CSV file.
    points_or_file ///< [[x, y], ...], or the name of a JSON or CSV file.
};

/// The one definition of an option. The command line, recipes, the recipe's schema, and the
/// metadata are all made from it.
struct Option {
    std::string name;
    std::string help;
    std::string placeholder; ///< For help: "X,Y,Z".
    Shape shape = Shape::text;
    std::vector<std::string> choices;
    std::string group; ///< A heading in the help.
    bool repeatable = false;
    int words = 1; ///< After each use of the flag; 0 for any number.
    /// Whether the metadata has it: `changed` only when it is not at its default, so that a new
    /// option changes no output. `never` for what only says which bake this is.
    enum class Recorded { changed, always, never } recorded = Recorded::changed;

    /// Reads one word into the job. `frame_rate` gives the suffix "f" its meaning.
    std::function<void(Job&, std::string_view word, double frame_rate)> read;
    /// Null while it is unset.
    std::function<Json(const Job&)> show;
};

const char* kind_name(Kind kind);

/// Every option of a command, in the order of its help.
const std::vector<Option>& options_of(Kind kind);

/// Null if the command has no such option.
const Option* find_option(Kind kind, std::string_view name);

/// For error messages: the options most like `name`.
std::string nearest_options(Kind kind, std::string_view name, std::size_t count);

/// The default, as help shows it; empty if it has none.
std::string default_text(const Option& option);

/// Whether this word of the option names a file to read.
bool names_file(const Option& option, std::string_view word);

/// Stands in for the clip's rate while options are checked before the file is loaded. No file has
/// it.
constexpr double unknown_frame_rate = 30.000001;

/// Reads and checks a request. Throws, naming the flag, for a bad value or for an option that
/// cannot take effect.
Job make_job(const Request& request, double frame_rate = unknown_frame_rate);

/// The options that shaped the result, for its metadata. Of a file it has only the name.
Json recorded_options(const Job& job);

} // namespace trailbake
