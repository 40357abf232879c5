#include "command.h"
#include "platform.h"

namespace trailbake::cli {
namespace {

constexpr const char* overview = R"(Examples:
  trailbake inspect hero.glb
  trailbake trail hero.glb --clip Slash --blade Sword --window auto -o slash.glb
  trailbake rope hero.glb --clip Spin --from weapon.r --length 1.2 --profile tube -o whip.glb
  trailbake preview slash.glb --character hero.glb -o slash.gif

Each command has -h and --help. Plain numbers are metres and seconds; mm, cm, ms and f (frames) work too.
Exit status: 0 done, 1 a difference was found, 2 anything wrong.)";

/// CLI11 would take the next word, even a flag, for the value that "--name=" lacks.
void refuse_empty_values(const std::vector<std::string>& words) {
    for (const std::string_view word : words) {
        if (word.starts_with("--") && word.find('=') == word.size() - 1) {
            fail("{} has no value. Give one after the '=', or leave the flag out", word);
        }
    }
}

Status run(const std::vector<std::string>& words) {
    CLI::App app("Bakes trail and rope meshes from skeletal animation.", "trailbake");
    app.set_version_flag("--version", TRAILBAKE_VERSION);
    app.footer(overview);
    app.require_subcommand(0, 1);
    app.allow_windows_style_options(false); // A word that starts with "/" is a path.
    app.get_formatter()->column_width(32);
#if CLI11_VERSION_MAJOR * 100 + CLI11_VERSION_MINOR >= 207
    app.get_formatter()->enable_footer_formatting(false); // It would wrap the examples.
#endif
    std::vector commands{add_inspect(app)};
    for (const KindRow& kind : all_kinds()) {
        commands.push_back(add_request(app, kind));
    }
    append(commands, {add_bake(app), add_diff(app), add_preview(app), add_sprites(app)});
    refuse_empty_values(words);
    try {
        app.parse(std::vector(words.rbegin(), words.rend())); // It takes them from the back.
    } catch (const CLI::Success& request) {
        app.exit(request);
        return Status::done;
    } catch (const CLI::ParseError& error) {
        fail("{}. Run with --help to see what it takes", error.what());
    }
    for (const Command& command : commands) {
        if (command.app->parsed()) {
            return command.run();
        }
    }
    say(app.help());
    return Status::failed;
}

} // namespace
} // namespace trailbake::cli

int main(int count, char** arguments) {
    using trailbake::cli::say;
    try {
        return static_cast<int>(
            trailbake::cli::run(trailbake::cli::start_program(count, arguments)));
    } catch (const std::bad_alloc&) {
        say("error: out of memory. Bake less at once");
    } catch (const std::exception& error) {
        say(std::string("error: ") + error.what());
    }
    return static_cast<int>(trailbake::cli::Status::failed);
}
