
#include "trailbake/bake/options/values.h"
#include "trailbake/review/played.h"
#include "trailbake/trail/mesh/strip.h"

namespace trailbake {
namespace {

/// The u of a stroke falls from 1 to 0, and that of a fin is 2 lower.
std::vector<Curve> crescent_strokes(const Mesh& mesh) {
    std::map<double, double> rows;
    for (std::size_t vertex = 0; vertex < std::min(mesh.births.size(), mesh.uvs.size()); ++vertex) {
        if (mesh.uvs[vertex].x() > -0.5) {
            rows[mesh.births[vertex]] = mesh.uvs[vertex].x();
        }
    }
    std::vector<Curve> strokes;
    for (const auto& row : rows) {
        if (strokes.empty() || row.second > strokes.back().values.back() + 0.5) {
            strokes.emplace_back();
        }
        strokes.back().keys.push_back(row.first);
        strokes.back().values.push_back(row.second);
    }
    return strokes;
}

Reveal read_reveal(const BakedClip& baked, const Mesh& mesh) {
    const Json options =
        baked.figures->value("options", baked.effect->value("options", Json::object()));
    const Range seconds{0, limits::seconds};
    const auto lifetime = value::curve_over_time(seconds, value::number(seconds))(
        options.value("lifetime", Json(0.25)));
    Reveal reveal{.clip = baked.name,
                  .lifetime = {mapped(lifetime.keys, &Time::value), lifetime.values},
                  .period =
                      options.value("loop", false) ? baked.figures->value("duration", 0.0) : 0,
                  .is_tiled = options.value("uv", "") == "repeat",
                  .pivot = options.value("pivot", options.contains("width") ? 0.5 : 1.0)};
    if (baked.figures->value("crescent", false)) {
        reveal.strokes = crescent_strokes(mesh);
    }
    return reveal;
}

/// trailbake_crescent of the players. `stroke` is the u of its head and tail, and its end.
Vec3 crescent_look(const Vec2& uv, const Vec3& stroke, double time, double lifetime, double pivot) {
    const bool is_fin = uv.x() < -0.5;
    const double since = std::max(time - stroke.z(), 0.0);
    const double fading = std::min(since / lifetime, 1.0);
    const double worn = (is_fin ? 0.3 : 0.75) * fading * (1.3 - 0.3 * fading);
    const double head = is_fin ? 0.4 * stroke.x() + 0.25 * fading * fading : stroke.x();
    const double tail =
        is_fin ? 1 - fading * (0.28 + 0.35 * fading) : mix(stroke.y(), head, 0.7 * fading);
    const double share = (uv.x() + (is_fin ? 2 : 0) - head) / std::max(tail - head, 1e-5);
    const double soft = std::min(worn, 0.25);
    const double ramp = saturate(share) * (1 - worn);
    const double place = worn + (ramp >= soft ? ramp : 2 * std::sqrt(ramp * soft) - soft);
    const double closing = saturate(since / std::min(0.066, lifetime / 2));
    const double nose = is_fin ? horn(share / head_horn) * saturate(2 - 2 * stroke.x())
                               : mix(1, horn(share / head_horn), closing);
    const double width =
        std::max((1 - fading * fading) * horn((1 - place) / tail_horn) * nose, 1e-4);
    const double centre = is_fin ? 0.94 : pivot;
    const double v = centre + (uv.y() - centre) / width;
    const bool shows = share == saturate(share) && v >= (is_fin ? 0.4 : 0) && v <= 1 && fading < 1;
    return {mix(place * place * place * place, place, 0.65), v, shows ? 1.0 : 0.0};
}

} // namespace

PlayedFile with_reveals(PlayedFile file, const std::string& weapon) {
    const std::vector<BakedClip> baked = baked_clips(*file.metadata);
    std::map<std::string, const BakedClip*> by_node;
    const auto weapon_of = [](const BakedClip& each) { return each.figures->value("weapon", ""); };
    const auto chosen = std::ranges::find(baked, weapon, weapon_of);
    for (const BakedClip& each : baked) {
        if (weapon_of(each) == weapon_of(chosen != baked.end() ? *chosen : baked.front())) {
            by_node[each.part] = &each;
        }
    }
    const auto is_static = [&](const Primitive& part) {
        return part.effect && !part.mesh.births.empty() && !baked.empty();
    };
    std::erase_if(file.parts, [&](const Primitive& part) {
        return is_static(part) && !by_node.contains(part.name);
    });
    std::vector<Clip>& clips = file.scene.clips;
    for (Primitive& part : file.parts) {
        if (!is_static(part)) {
            continue;
        }
        const BakedClip& own = *by_node.at(part.name);
        const Reveal& reveal = file.reveals[part.name] = read_reveal(own, part.mesh);
        if (!reveal.strokes.empty()) {
            part.mesh.colors.clear(); // They are a crescent for shaders that cannot make one.
        }
        auto clip = std::ranges::find(clips, own.name, &Clip::name);
        clip = clip != clips.end() ? clip : clips.insert(clips.end(), rest_clip(own.name));
        const double end =
            reveal.period > 0 ? 0
                              : std::ranges::max(part.mesh.births) + largest_value(reveal.lifetime);
        clip->duration = std::max({clip->duration, own.figures->value("duration", 0.0), end});
    }
    file.morphs.resize(clips.size());
    return file;
}

Revealed revealed_at(const Reveal& reveal, double time) {
    const double lifetime = std::max(value_at(reveal.lifetime, time), 1e-4);
    if (reveal.strokes.empty()) {
        return {
            {time - lifetime, time}, [=, is_tiled = reveal.is_tiled](const Vec2& uv, double birth) {
                const double age = (time - birth) / lifetime;
                const double opacity = is_tiled ? 1 - age : 1;
                return Vec3(is_tiled ? uv.x() : age, uv.y(), age == saturate(age) ? opacity : 0);
            }};
    }
    // The last two strokes that have begun, as a skin has two lanes.
    Span births{HUGE_VAL, -HUGE_VAL};
    std::array<Vec3, 2> lanes{Vec3::Zero(), Vec3::Zero()};
    double newest = HUGE_VAL;
    for (const Curve& stroke : reveal.strokes) {
        if (const double end = std::min(stroke.keys.back(), time);
            stroke.keys.front() < time && time < end + lifetime) {
            births = {std::min(newest, stroke.keys.front()), stroke.keys.back()};
            newest = stroke.keys.front();
            lanes = {lanes[1], Vec3(value_at(stroke, end), value_at(stroke, end - lifetime),
                                    stroke.keys.back())};
        }
    }
    return {births, [=, pivot = reveal.pivot](const Vec2& uv, double birth) {
                return crescent_look(uv, lanes[birth < newest - step_margin / 4 ? 0 : 1], time,
                                     lifetime, pivot);
            }};
}

} // namespace trailbake
