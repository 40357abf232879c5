#include "trailbake/bake/kinds.h"
#include "trailbake/bake/options/values.h"
#include "trailbake/rope/line/points.h"

namespace trailbake {
namespace {

const Job default_job{};

/// Whether an array holds several uses of a repeatable option. [0.3, 0.5] is one span.
bool is_list(const Option& option, const Json& value) {
    const auto is_time = [](const Json& item) {
        return item.is_number() ||
               (item.is_string() && item != "auto" && json_pieces(item, ':').size() == 1);
    };
    const bool one_span =
        option.form == ValueForm::span && value.size() == 2 && std::ranges::all_of(value, is_time);
    return option.repeatable && value.is_array() && !one_span;
}

bool flag_is_on(const std::string& word) {
    const std::string lower = lower_case(trim(word));
    if (!lower.empty() && lower != "true" && lower != "1" && lower != "false" && lower != "0") {
        fail("'{}' is not true or false", word);
    }
    return lower != "false" && lower != "0";
}

/// A shown value, as it is typed on the command line.
std::string typed(const Json& value, bool is_pair = false) {
    if (!value.is_array()) {
        return value.is_string() ? value.get<std::string>() : format_json_line(value);
    }
    return join(mapped(value, [](const Json& part) { return typed(part, true); }),
                is_pair ? ":" : ",");
}

} // namespace

void set_option(Draft& draft, const Option& option, const Json& value) {
    if (value.is_null() || (option.form == ValueForm::flag && value == false)) {
        return;
    }
    for (const Json& use : is_list(option, value) ? value : Json::array({value})) {
        option.read(draft.job, use);
        draft.given.names.insert(option.name);
    }
}

Draft read_request(const Request& request) {
    Draft draft{{request.kind}};
    for (const auto& setting : request.settings) {
        const Option& option = find_option(request.kind, setting.first);
        const std::vector<std::string>& words = setting.second;
        const bool is_flag = option.form == ValueForm::flag;
        if (!option.repeatable && words.size() != 1 && !(is_flag && words.empty())) {
            fail("--{} has {} values. Give it once, with one", option.name, words.size());
        }
        for (const std::string& word : words) {
            within("--" + option.name, [&] {
                set_option(draft, option, is_flag ? Json(flag_is_on(word)) : Json(word));
            });
        }
    }
    return draft;
}

Draft read_job(const Job& job) {
    Draft draft{job};
    for (const Option& option : kind_row(job.kind).options) {
        if (!option.same(job, default_job)) {
            within("--" + option.name, [&] { option.check(job); });
            draft.given.names.insert(option.name);
        }
    }
    return draft;
}

Job finish_job(Draft draft) {
    kind_row(draft.job.kind).finish(draft.job, draft.given);
    check_blend(draft.job, draft.given);
    return std::move(draft.job);
}

std::vector<Job> finish_request(Request request) {
    if (!request.settings.contains("weapon") || request.settings.at("weapon").empty()) {
        return {finish_job(read_request(request))};
    }
    return mapped(std::vector(request.settings.at("weapon")), [&](const std::string& weapon) {
        request.settings["weapon"] = {weapon};
        return finish_job(read_request(request));
    });
}

std::vector<Path> files_named(Job job) {
    std::vector<Path> files;
    for (const Option& option : kind_row(job.kind).options) {
        for (const Path* path : option.paths(job)) {
            if (option.role != Option::Role::output) {
                files.push_back(split_id(*path).first);
            }
        }
    }
    return files;
}

Json recorded_options(const Job& job) {
    const Job typed = as_typed(job);
    Json recorded = Json::object();
    for (const Option& option : kind_row(job.kind).options) {
        const bool wanted =
            option.recorded == Option::Recorded::always ||
            (option.recorded == Option::Recorded::changed && !option.same(typed, default_job));
        if (Json value = wanted ? option.show(typed) : Json(); !value.is_null()) {
            recorded[option.name] = std::move(value);
        }
    }
    return recorded;
}

void Given::only_if(bool applies, std::initializer_list<const char*> asked,
                    std::string_view remedy) const {
    for (const char* name : asked) {
        if (!applies && has(name)) {
            fail("--{} has no effect {}", name, remedy);
        }
    }
}

void Given::one_of(std::initializer_list<const char*> asked) const {
    const auto given = filtered(std::vector(asked), [&](const char* name) { return has(name); });
    if (given.size() > 1) {
        fail("--{} and --{} do not go together. Give one of them", given[0], given[1]);
    }
}

std::string default_text(const Option& option) {
    const Json value = option.show({});
    return value.is_null() || value.is_boolean() ? "" : typed(value);
}

} // namespace trailbake
