// `sample`, `trail` and `rope`: flags become a Request, and its outputs become files.

#include "command.h"
#include "save.h"

#include "trailbake/bake/options/option.h"
#include "trailbake/bake/pipeline.h"
#include "trailbake/batch/recipe.h"
#include "trailbake/core/error.h"

#include <CLI/CLI.hpp>
#include <tbb/parallel_for.h>

namespace trailbake::cli {
namespace {

struct RequestHelp {
    const char* summary;
    const char* examples;
};

/// In the order of Kind.
constexpr std::array request_helps{
    RequestHelp{"Print a bone's path as JSON or CSV", R"(Examples:
  trailbake sample hero.glb --clip Slash --bone weapon.r --at 0.4,15f
  trailbake sample hero.fbx --clip Run --bone foot.l foot.r --rate 60 -o feet.csv)"},
    RequestHelp{"Bake the trail that a blade leaves", R"(Examples:
  trailbake trail hero.glb --clip Slash --bone weapon.r --base 0,0.15,0 --tip 0,1.1,0 -o slash.glb
  trailbake trail hero.glb --clip 'S*' --blade Sword --window auto --embed -o hero-trails.glb
  trailbake trail hero.fbx --clip '*' --blade Sword --playback static -o 'trails/{clip}.json'
  trailbake trail hero.glb --clip Run --bone foot.l --width 10cm --profile cross --loop -o foot.glb

A CURVE is one number, or KEY:VALUE,KEY:VALUE,... with straight lines between the keys.)"},
    RequestHelp{"Bake a rope from points, a bone chain, physics or IK", R"(Examples:
  trailbake rope --points track.csv --closed --width 0.4 --texture road.png --uv repeat -o track.glb
  trailbake rope --points '0,0 4,1' --noise 0.3 --width 3cm --unlit -o bolt.glb
  trailbake rope --from 0,2,0 --to 3,2,0 --length 3.5 --profile tube -o cable.glb
  trailbake rope hero.glb --clip Spin --from weapon.r --length 1.2 --profile tube -o whip.glb
  trailbake rope hero.glb --clip Run --chain sash.1 sash.5 --width 10cm --embed -o hero-sash.glb

On a rope, --spline joins the points or bones, and --rate adds a key at each of its frames.)"}};

CLI::Option* declare(CLI::App& command, const Option& option) {
    if (option.name == "input") {
        return command.add_option("FILE")->description(option.help);
    }
    const std::string flag = (option.name == "output" ? "-o,--" : "--") + option.name;
    if (option.shape == Shape::flag) {
        return command.add_flag(flag, option.help)->disable_flag_override()->group(option.group);
    }
    const std::string fallback = default_text(option);
    std::string help = option.help;
    help += fallback.empty() ? "" : " [" + fallback + "]";
    help += option.repeatable && option.words == 1 ? " (repeatable)" : "";
    // CLI11 only gathers words. The library reads them, as it does a recipe's.
    return command.add_option(flag)
        ->description(help)
        ->group(option.group)
        ->type_name(option.placeholder)
        ->type_size(std::max(option.words, 1))
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->allow_extra_args(option.words == 0);
}

Request gather(const CLI::App& command, Kind kind, const std::vector<CLI::Option*>& declared) {
    for (const std::string& word : command.remaining()) {
        if (word.starts_with("--")) {
            const std::string name = word.substr(2, word.find('=') - 2);
            fail("'{}' has no option --{}. The nearest are {}", kind_name(kind), name,
                 nearest_options(kind, name, 3));
        }
        fail("'{}' belongs to no option. Quote a glob or a name with spaces, and write a vector "
             "with no spaces",
             word);
    }
    Request request{kind};
    for (std::size_t index = 0; index < declared.size(); ++index) {
        const Option& option = options_of(kind)[index];
        if (declared[index]->count() > 0) {
            request.settings[option.name] = option.shape == Shape::flag
                                                ? std::vector<std::string>{""}
                                                : declared[index]->results();
        }
    }
    return request;
}

struct TaskResult {
    std::vector<std::string> lines;
    bool written = false;
    bool failed = false;
};

TaskResult bake_and_save(const Task& task, const Scene& scene, const std::vector<Path>& inputs) {
    try {
        const Output output = run_task(task, scene);
        TaskResult result{output.notes, !output.bytes.empty()};
        if (output.path.empty()) {
            print_data(output.bytes);
        } else if (result.written) {
            refuse_to_replace(output.path, output.files_read);
            refuse_to_replace(output.path, inputs);
            save_file(output.path, output.bytes);
            result.lines.push_back(to_text(output.path) + ": " + output.summary);
        }
        return result;
    } catch (const Error& error) {
        return {{std::string("error: ") + error.what()}, false, true};
    }
}

Status run_request(const Request& request) {
    // The process ends next, and freeing a large document piece by piece would only delay that.
    static const Scene* loaded = nullptr;
    loaded = new Scene(load_input(make_job(request).import));
    const Scene& scene = *loaded;
    const Plan plan = make_plan(request, scene);
    for (const std::string& note : plan.notes) {
        say(note);
    }
    std::vector<Path> inputs = files_named(request);
    inputs.insert(inputs.end(), scene.side_files.begin(), scene.side_files.end());

    std::vector<TaskResult> results(plan.tasks.size());
    const auto work = [&](std::size_t index) {
        results[index] = bake_and_save(plan.tasks[index], scene, inputs);
    };
    if (results.size() == 1) {
        work(0);
    } else {
        tbb::parallel_for(std::size_t{0}, results.size(), work);
    }

    bool written = false;
    bool failed = false;
    for (const TaskResult& result : results) {
        std::for_each(result.lines.begin(), result.lines.end(), say);
        written = written || result.written;
        failed = failed || result.failed;
    }
    if (!written && !failed) {
        fail("no clip has a strike, so nothing was written. Give a --window FROM:TO");
    }
    return failed ? Status::failed : Status::done;
}

} // namespace

Command add_request(CLI::App& app, Kind kind) {
    const RequestHelp& help = request_helps[static_cast<std::size_t>(kind)];
    CLI::App* command = app.add_subcommand(kind_name(kind), help.summary);
    command->footer(help.examples)->allow_extras();
    std::vector<CLI::Option*> declared;
    for (const Option& option : options_of(kind)) {
        declared.push_back(declare(*command, option));
    }
    const CLI::Option* as_recipe =
        command->add_flag("--print-recipe")
            ->description("Print this command as a recipe for 'bake', and do not run it");
    return {command, [=] {
                const Request request = gather(*command, kind, declared);
                if (as_recipe->count() == 0) {
                    return run_request(request);
                }
                print_data(print_recipe(request));
                return Status::done;
            }};
}

} // namespace trailbake::cli
