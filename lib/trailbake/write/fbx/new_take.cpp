#include "trailbake/write/fbx/new_take.h"

#include "trailbake/core/fail.h"
#include "trailbake/import/fbx/frame_rate.h"
#include "trailbake/write/fbx/format.h"
#include "trailbake/write/fbx/marks.h"
#include "trailbake/write/fbx/removal.h"

namespace trailbake::fbx {
namespace {

std::string hash_of(const NewTake& take) {
    std::string bytes;
    append_little_endian(bytes, narrow(take.duration));
    for (const auto& node : take.nodes) {
        for (const std::vector<Vec3>& values : node.second) {
            for (const Vec3& value : values) {
                for (const double number : value) {
                    append_little_endian(bytes, narrow(number));
                }
            }
        }
    }
    return content_hash(bytes);
}

} // namespace

std::vector<OldTake> read_old_takes(const Document& document) {
    std::vector<Take> takes = read_takes(document);
    std::vector<OldTake> found;
    for (std::size_t place = 0; place < document.objects.size(); ++place) {
        if (const Record& record = document.objects[place].record;
            record.name == "AnimationStack") {
            found.push_back({std::move(takes[found.size()]), place,
                             properties_of(document, record).text(marks::motion)});
        }
    }
    return found;
}

std::string free_take_name(const Scene& character, const Clip& clip) {
    const Document& document = *character.fbx;
    const bool taken = std::ranges::any_of(document.objects, [&](const Object& object) {
        return object.record.name == "AnimationStack" && name_of(object) == clip.name &&
               properties_of(document, object.record).text(marks::motion).empty();
    });
    return taken ? clip.name + "_edited" : clip.name;
}

double take_rate(const Scene& character, const KeyRate& key_rate) {
    const double rate = read_frame_rate(*character.fbx);
    if (const double wanted = key_rate.in_clip(rate).value_or(rate);
        std::abs(wanted - rate) > 1e-9) {
        fail("--key-rate {:g}: the character states {:g} frames a second, and engines read no keys "
             "between those. Export it at {:g}, or leave out --key-rate or --embed",
             wanted, rate, wanted);
    }
    return rate;
}

NewTake make_take(const Scene& character, const Clip& clip) {
    const Document& document = *character.fbx;
    const Builder clock{.frame_rate = read_frame_rate(document),
                        .ticks_per_second = document.ticks_per_second};
    NewTake take{clip.name, clip.duration, frame_times(clock, clip.duration)};
    for (std::size_t node = 0; node < character.rig.nodes.size(); ++node) {
        const auto number = static_cast<std::size_t>(character.rig.nodes[node].number);
        if (number >= document.models.size() ||
            !effect_of(document, document.models[number]).empty()) {
            continue;
        }
        if (const std::optional<Track> track = clip.track(static_cast<int>(node))) {
            std::vector<Transform> poses(take.times.size());
            std::ranges::transform(take.times, poses.begin(), track->at);
            const std::size_t model = document.models[number];
            const NodeProperties rest = read_placement(properties_of(document, model));
            take.nodes.emplace_back(id_of(document, model), to_node_keys(rest, poses));
        }
    }
    take.motion = hash_of(take);
    return take;
}

Timeline add_new_take(Builder& file, const NewTake& take) {
    const Timeline timeline =
        add_take(file, take.name, take.duration, {user_text(marks::motion, take.motion)});
    for (const auto& node : take.nodes) {
        for (std::size_t part = 0; part < keyed_components.size(); ++part) {
            add_curves(file, timeline, node.first, keyed_components[part], take.times,
                       node.second[part]);
        }
    }
    return timeline;
}

} // namespace trailbake::fbx
