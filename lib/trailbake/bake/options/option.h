#pragma once

#include "trailbake/bake/job.h"
#include "trailbake/core/json.h"
#include "trailbake/core/text.h"

#include <set>

namespace trailbake {

/// What a value looks like in a recipe, besides the text that the command line takes.
enum class ValueForm {
    flag,          ///< true or false.
    text,          ///< Text only.
    number,        ///< A number.
    numbers,       ///< A number or an array: a vector, a colour, a list of times, a curve.
    span,          ///< [from, to], which is one value even where the option is repeatable.
    object,        ///< {"key": value, ...}
    points_or_file ///< [[x, y], ...], or the name of a file.
};

/// The one definition of an option. The command line, recipes, the recipe's schema, and the
/// metadata are all made from it.
struct Option {
    std::string name;
    std::string help;
    std::string placeholder; ///< For help: "X,Y,Z".
    ValueForm form = ValueForm::text;
    std::vector<std::string> choices;
    std::string group; ///< A heading in the help.
    bool repeatable = false;
    bool poses = false; ///< Whether a preview needs it to pose the character or its weapon.
    int words = 1;      ///< After each use of the flag; 0 for any number.

    enum class Role {
        plain,
        input,  ///< It has no flag. In a recipe it takes globs, with a bake for each file.
        globs,  ///< In a recipe it takes globs of files.
        weapon, ///< In a recipe it takes globs, with a bake for each file and each input.
        output, ///< Its path is written, where any other is read.
    } role = Role::plain;

    /// What a recipe's overrides can do: nothing, give it to a clip that has a file of its own, or
    /// give it to any clip.
    enum class Varies { never, by_file, by_clip } varies = Varies::by_file;

    /// Whether the metadata has it: `changed` only when it is not at its default, so that a new
    /// option changes no output. `never` for what only says which bake this is.
    enum class Recorded { changed, always, never } recorded = Recorded::changed;

    // What can be done to its field of a job.
    std::function<void(Job&, const Json&)> read; ///< One use: a flag's word, or a recipe's value.
    std::function<void(const Job&)> check;
    std::function<Json(const Job&)> show; ///< Null while it is unset.
    std::function<bool(const Job&, const Job&)> same;
    std::function<void(Job& to, const Job& from)> copy;
    std::function<std::vector<Path*>(Job&)> paths;

    /// For building an option in one expression: it moves from this one.
    template <class Field>
    Option with(Field Option::*field, Field value) {
        this->*field = value;
        return std::move(*this);
    }

    Option unrecorded() && { return with(&Option::recorded, Recorded::never); }
    Option always_recorded() && { return with(&Option::recorded, Recorded::always); }
    Option posing() && { return with(&Option::poses, true); }
    Option by_clip() && { return with(&Option::varies, Varies::by_clip); }
    Option with_words(int count) && { return with(&Option::words, count); }
    Option with_role(Role as) && { return with(&Option::role, as); }
};

/// The default, as help shows it; empty if it has none.
std::string default_text(const Option& option);

/// Which options the user gave, and the rules that are asked of them.
struct Given {
    std::set<std::string> names;

    bool has(const std::string& name) const { return names.contains(name); }

    /// Throws if any of `asked` is given though it cannot take effect. `remedy` completes the
    /// sentence "--name has no effect ...".
    void only_if(bool applies, std::initializer_list<const char*> asked,
                 std::string_view remedy) const;

    /// Throws if more than one of `asked` is given.
    void one_of(std::initializer_list<const char*> asked) const;
};

} // namespace trailbake
