// Each kind of bake: flags become a Request, and its outputs become files.

#include "command.h"

namespace trailbake::cli {
namespace {

CLI::Option* declare(CLI::App& command, const Option& option) {
    if (option.role == Option::Role::input) {
        return command.add_option("FILE")->description(option.help);
    }
    const std::string flag = (option.role == Option::Role::output ? "-o,--" : "--") + option.name;
    if (option.form == ValueForm::flag) {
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

/// Hides all but the usual options and the first example, and cuts each description to a sentence.
void ask_for_short_help(CLI::App& command, const KindRow& row,
                        const std::vector<CLI::Option*>& declared) {
    for (std::size_t index = 0; index < declared.size(); ++index) {
        const Option& option = row.options[index];
        const bool is_usual =
            option.role == Option::Role::input || contains(row.usual, option.name);
        declared[index]
            ->group(is_usual ? "Options" : "")
            ->description(option.help.substr(0, option.help.find(". ")));
    }
    command.get_option("--print-recipe")->group("");
    const std::string examples = row.examples;
    command.footer(examples.substr(0, examples.find('\n', examples.find('\n') + 1)));
    throw CLI::CallForHelp();
}

bool looks_like_flag(const std::string& word) {
    return word == "-o" || word.starts_with("--");
}

Request gather(const CLI::App& command, Kind kind, const std::vector<CLI::Option*>& declared) {
    for (const std::string& word : command.remaining()) {
        if (word.starts_with("--")) {
            find_option(kind, word.substr(2, word.find('=') - 2));
        }
        for (const CLI::Option* option : declared) {
            if (const auto taken = std::ranges::find_if(option->results(), looks_like_flag);
                taken != option->results().end()) {
                fail("{} has no value, and took '{}' for one. Give it one", option->get_name(),
                     *taken);
            }
        }
        fail("'{}' belongs to no option. Start an option with two dashes, quote a glob or a name "
             "with spaces, and write a vector with no spaces",
             word);
    }
    Request request{kind};
    for (std::size_t index = 0; index < declared.size(); ++index) {
        const Option& option = kind_row(kind).options[index];
        if (declared[index]->count() > 0) {
            request.settings[option.name] = option.form == ValueForm::flag
                                                ? std::vector<std::string>{""}
                                                : declared[index]->results();
        }
    }
    return request;
}

/// A name with a field in it may land on any file. A command has no state, so it takes a character
/// for its own copy if that has what it embeds: an effect of its name, or with no name a clip.
void refuse_untyped(const Job& job, const Output& output) {
    const auto is_ours = [&](const Bytes& bytes) {
        const Contents contents = contents_of(bytes, output.path);
        if (contents.is_bare || !job.playback.embed) {
            return contents.is_bare;
        }
        return job.name.empty() ? has_added_clip(bytes, output.path)
                                : contents.effects.contains(job.name);
    };
    if (output.path != job.output) {
        refuse_foreign_file(output.path, is_ours,
                            "Give another output, or type its whole name to replace it");
    }
}

BatchItem bake_and_save(std::span<const Task> tasks, const Scene& scene, const Context& shared) {
    const Task& task = tasks.front();
    BatchItem item{task.output, BatchItem::State::empty};
    try {
        Output output = run_tasks(tasks, scene);
        item.notes = output.notes;
        describe_output(item.record, output);
        if (output.path.empty()) {
            print_data(output.bytes);
        } else if (!output.bytes.empty()) {
            refuse_to_replace(output.path, {output.files_read.begin(), output.files_read.end()});
            refuse_to_replace(output.path, shared.files);
            refuse_untyped(task.shared->job, output);
            save_file(output.path, output.bytes);
            save_missing(output.beside);
            item.notes.push_back(to_text(output.path) + ": " + output.summary);
        }
        item.state = output.bytes.empty() ? item.state : BatchItem::State::baked;
    } catch (const Error& error) {
        item = {task.output, BatchItem::State::failed, {.summary = error.what()}};
        item.notes = {"error: " + item.record.summary};
    }
    return item;
}

void run_job(Batch& batch, const std::vector<Job>& jobs) {
    // The process ends next, and freeing a large document piece by piece would only delay that.
    static const Scene* scene = nullptr;
    std::vector<std::vector<Task>> tasks;
    Context shared;
    in_context(shared, [&] {
        scene = new Scene(load_input(jobs.front().import));
        tasks = plan_outputs(jobs, *scene);
    });
    std::ranges::for_each(shared.notes, say);
    batch.items = mapped_in_parallel(
        tasks, [&](const std::vector<Task>& own) { return bake_and_save(own, *scene, shared); });
    std::vector<std::string> notes;
    for (const BatchItem& item : batch.items) {
        append(notes, item.notes);
    }
    std::ranges::for_each(distinct(notes), say);
    if (std::ranges::count(batch.items, BatchItem::State::empty, &BatchItem::state) ==
        std::ssize(tasks)) {
        fail("no clip gets a trail, so nothing was written. Follow the notes above, or give a "
             "--window FROM:TO");
    }
}

Status run_request(const Request& request, bool json) {
    Batch batch;
    try {
        run_job(batch,
                finish_request({request.kind, given_settings(request.settings, request.kind)}));
    } catch (const Error& error) {
        say("error: " + batch.failures.emplace_back(error.what()));
    }
    if (json) {
        print_data(json_report(batch, false));
    }
    return all_failures(batch).empty() ? Status::done : Status::failed;
}

} // namespace

Command add_request(CLI::App& app, const KindRow& row) {
    CLI::App* command = app.add_subcommand(row.name, row.summary);
    command->footer(row.examples)->allow_extras();
    const auto declared =
        mapped(row.options, [&](const Option& option) { return declare(*command, option); });
    command->set_help_flag("--help", "Print all the options");
    command->add_flag_callback(
        "-h", [command, &row, declared] { ask_for_short_help(*command, row, declared); },
        "Print the options that most people need");
    CLI::Option* as_recipe =
        command->add_flag("--print-recipe")
            ->description("Print this command as a recipe for 'bake', and do not run it");
    const CLI::Option* json =
        row.saves_file ? command->add_flag("--json")
                             ->description("Print a report of each output, as 'bake' does")
                             ->excludes(as_recipe)
                       : nullptr;
    return {command, [=, &row] {
                const Request request = gather(*command, row.kind, declared);
                if (as_recipe->count() == 0) {
                    return run_request(request, json != nullptr && json->count() > 0);
                }
                print_data(print_recipe(request));
                return Status::done;
            }};
}

} // namespace trailbake::cli
