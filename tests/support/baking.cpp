#include "support/baking.h"

#include "trailbake/anim/names.h"
#include "trailbake/core/files.h"
#include "trailbake/core/text.h"

#include <fstream>

namespace trailbake::test {

Request make_request(Kind kind, const Path& input, std::string_view flags) {
    Request request{kind};
    if (!input.empty()) {
        request.settings["input"] = {to_text(input)};
    }
    std::vector<std::string>* words = nullptr;
    for (const std::string_view word : split(flags, ' ')) {
        if (word.starts_with("--")) {
            words = &request.settings[std::string(word.substr(2))];
            words->emplace_back();
        } else if (words != nullptr && words->back().empty()) {
            words->back() = word;
        } else if (words != nullptr && !word.empty()) {
            words->emplace_back(word);
        }
    }
    if (kind != Kind::sample) {
        request.settings.try_emplace("output", std::vector<std::string>{"out.glb"});
    }
    return request;
}

Prepared prepare(const Scene& scene, const Clip& clip, const MotionOptions& options) {
    return prepare_clip(scene.rig, clip, resolve({.motion = options}, scene, clip).edits);
}

const Primitive& Result::effect(std::string_view name) const {
    for (const Primitive& part : file.parts) {
        if (part.effect && (name.empty() || part.name == name)) {
            return part;
        }
    }
    fail("the file has no effect '{}'", name);
}

Player Result::player(std::string_view clip, std::string_view name) const {
    const std::vector<Clip>& clips = file.scene.clips;
    ClipIndex index;
    if (!clips.empty()) {
        index = clip.empty() ? 0 : &find_clip(clips, clip) - clips.data();
    }
    return make_player(file, effect(name), index);
}

std::vector<Vec3> Result::at(double time, std::string_view clip, std::string_view name) const {
    return played_positions(effect(name), player(clip, name).at(time));
}

std::vector<std::vector<Vec3>> pose(const PlayedFile& file, ClipIndex clip, double time) {
    std::vector<std::vector<Vec3>> positions;
    positions.reserve(file.parts.size());
    for (const Primitive& part : file.parts) {
        positions.push_back(played_positions(part, make_player(file, part, clip).at(time)));
    }
    return positions;
}

Result bake_one(Kind kind, const Path& input, std::string_view flags) {
    Output output = bake(make_request(kind, input, flags)).at(0);
    const Path kept = to_path(TRAILBAKE_KEPT);
    std::filesystem::create_directories(kept);
    std::ofstream(kept / (content_hash(output.bytes) + extension_of(output.path)), std::ios::binary)
        << output.bytes;
    PlayedFile file = read_played_file(output.bytes, output.path);
    return {std::move(output), std::move(file)};
}

Result bake_trail_of(const Json& document, std::string_view flags) {
    const Scratch scratch;
    return bake_one(Kind::trail, scratch.write("rig.gltf", document.dump()), flags);
}

} // namespace trailbake::test
