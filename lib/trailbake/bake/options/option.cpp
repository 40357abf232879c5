#include "trailbake/bake/options/option.h"

#include "trailbake/bake/options/groups.h"
#include "trailbake/core/error.h"
#include "trailbake/core/text.h"

#include <nlohmann/json.hpp>

namespace trailbake {
namespace {

/// All that differs between the commands, until the pipeline.
struct Command {
    const char* name;
    void (*add_options)(std::vector<Option>&);
    void (*finish)(Job&, const Given&);
};

/// In the order of Kind.
constexpr std::array commands{Command{"sample", add_sample_options, finish_sample},
                              Command{"trail", add_trail_options, finish_trail},
                              Command{"rope", add_rope_options, finish_rope}};

const Command& command_of(Kind kind) {
    return commands[static_cast<std::size_t>(kind)];
}

/// A shown value, as it is typed on the command line.
std::string typed(const Json& value, bool is_pair = false) {
    if (!value.is_array()) {
        return value.is_string() ? value.get<std::string>() : format_json_line(value);
    }
    std::vector<std::string> parts;
    for (const Json& part : value) {
        parts.push_back(typed(part, true));
    }
    return join(parts, is_pair ? ":" : ",");
}

} // namespace

void Given::only_if(bool applies, std::initializer_list<const char*> names,
                    std::string_view remedy) const {
    for (const char* name : names) {
        if (!applies && has(name)) {
            fail("--{} has no effect {}", name, remedy);
        }
    }
}

void Given::one_of(std::initializer_list<const char*> names) const {
    const char* first = nullptr;
    for (const char* name : names) {
        if (has(name) && first != nullptr) {
            fail("--{} and --{} do not go together. Give one of them", first, name);
        }
        first = has(name) ? name : first;
    }
}

const char* kind_name(Kind kind) {
    return command_of(kind).name;
}

const std::vector<Option>& options_of(Kind kind) {
    static const auto tables = [] {
        std::array<std::vector<Option>, commands.size()> all;
        for (std::size_t index = 0; index < all.size(); ++index) {
            commands[index].add_options(all[index]);
        }
        return all;
    }();
    return tables[static_cast<std::size_t>(kind)];
}

const Option* find_option(Kind kind, std::string_view name) {
    const std::vector<Option>& options = options_of(kind);
    const auto found = std::find_if(options.begin(), options.end(),
                                    [&](const Option& option) { return option.name == name; });
    return found == options.end() ? nullptr : &*found;
}

std::string nearest_options(Kind kind, std::string_view name, std::size_t count) {
    std::vector<std::string> names;
    for (const Option& option : options_of(kind)) {
        names.push_back(option.name);
    }
    return nearest_names(name, names, count);
}

std::string default_text(const Option& option) {
    const Json value = option.show({});
    return value.is_null() || value.is_boolean() ? "" : typed(value);
}

bool names_file(const Option& option, std::string_view word) {
    if (option.shape != Shape::keys_or_file && option.shape != Shape::points_or_file) {
        return option.shape == Shape::path && option.name != "output";
    }
    const std::string extension = extension_of(to_path(word));
    return extension == ".json" || extension == ".csv" || extension == ".tsv" ||
           extension == ".txt";
}

Job make_job(const Request& request, double frame_rate) {
    Job job{request.kind};
    for (const auto& setting : request.settings) {
        const std::string& name = setting.first;
        const Option* option = find_option(request.kind, name);
        if (option == nullptr) {
            fail("'{}' has no option --{}. The nearest are {}", kind_name(request.kind), name,
                 nearest_options(request.kind, name, 3));
        }
        if (!option->repeatable && setting.second.size() > 1) {
            fail("--{} is given {} times. Give it once", name, setting.second.size());
        }
        for (const std::string& word : setting.second) {
            within("--" + name, [&] { option->read(job, word, frame_rate); });
        }
    }
    command_of(job.kind).finish(job, {request.settings});
    finish_blend(job, {request.settings});
    return job;
}

Json recorded_options(const Job& job) {
    static const Job defaults;
    Json recorded = Json::object();
    for (const Option& option : options_of(job.kind)) {
        Json value = option.recorded == Option::Recorded::never ? Json() : option.show(job);
        if (!value.is_null() &&
            (option.recorded == Option::Recorded::always || value != option.show(defaults))) {
            recorded[option.name] = std::move(value);
        }
    }
    return recorded;
}

} // namespace trailbake
