// Prints where our own reader puts an effect's vertices, for tests that compare an engine with it.
// Usage: trailbake_decode FILE CLIP TIME...   An empty CLIP is the rest pose.
// Prints {effect name: [for each time, [x, y, z, x, y, z, ...]]}.

#include "trailbake/anim/names.h"
#include "trailbake/core/text.h"
#include "trailbake/review/played.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

int main(int count, char** arguments) try {
    using namespace trailbake;
    const std::vector<std::string> words(arguments + 1, arguments + count);
    const PlayedFile file = load_played_file(to_path(words.at(0)));
    const std::vector<Clip>& clips = file.scene.clips;
    const ClipIndex clip = clips.empty() || words.at(1).empty()
                               ? ClipIndex()
                               : ClipIndex(&find_clip(clips, words[1]) - clips.data());
    nlohmann::json effects;
    for (const Primitive& part : file.parts) {
        if (!part.effect) {
            continue;
        }
        const Player player = make_player(file, part, clip);
        for (std::size_t word = 2; word < words.size(); ++word) {
            nlohmann::json& numbers = effects[part.name].emplace_back();
            for (const Vec3& point :
                 played_positions(part, player.at(to_number(words[word]).value()))) {
                for (const double number : point) {
                    numbers.push_back(number);
                }
            }
        }
    }
    std::puts(effects.dump().c_str());
    return 0;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 2;
}
