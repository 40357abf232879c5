#include "trailbake/bake/metadata.h"

#include "trailbake/bake/options/option.h"
#include "trailbake/core/error.h"
#include "trailbake/core/text.h"

namespace trailbake {
namespace {

Json counts_json(const Effect& effect) {
    const Baked& baked = effect.baked;
    Json counts{{"vertices", baked.mesh.positions.size()},
                {"triangles", baked.mesh.indices.size() / 3}};
    std::size_t keys = 0;
    for (const Animation& animation : baked.animations) {
        keys += animation.keys.size();
    }
    if (!effect.sections.empty()) {
        counts["sections"] = effect.sections.size();
    }
    if (baked.playback == Playback::skinned) {
        counts["joints"] = baked.joints.size() + 1;
        counts["keys"] = keys;
    }
    if (baked.playback == Playback::morph) {
        counts["targets"] = baked.targets.size();
    }
    return counts;
}

double error_distance(const Json& figures) {
    return figures.at("error").at("distance").get<double>();
}

std::string millimetres(const Json& measured) {
    return fmt::format("{:.2f} mm", measured.at("distance").get<double>() * 1000);
}

} // namespace

double to_micrometres(double distance) {
    constexpr double noise = 0.01;
    return std::ceil(std::max(0.0, distance * 1e6 - noise)) / 1e6;
}

Json measured_json(const Measured& measured) {
    const double distance = to_micrometres(measured.distance);
    return {{"distance", distance}, {"time", distance > 0 ? measured.time : 0}};
}

Json blend_json(const BlendReport& report) {
    Json keys = Json::array();
    for (const BlendReport::Key& key : report.keys) {
        keys.push_back({{"time", key.time}, {"weights", key.weights}, {"phases", key.phases}});
    }
    return {{"clips", report.clips}, {"durations", report.durations}, {"keys", keys}};
}

void record_blends(Effect& effect, const Performance& performance) {
    for (std::size_t index = 0; index < effect.clips.size(); ++index) {
        const BlendReport& report =
            performance
                .blends[static_cast<std::size_t>(effect.clips[index] - performance.clips.data())];
        if (!report.clips.empty()) {
            effect.figures[index]["blend"] = blend_json(report);
        }
    }
}

Json make_metadata(const Effect& effect, const Job& job) {
    constexpr std::array forms{"skinned", "static", "morph"};
    const Baked& baked = effect.baked;
    Json metadata{
        {"version", format_version},
        {"kind", kind_name(job.kind)},
        {"name", job.name},
        {"playback", forms[static_cast<std::size_t>(baked.playback)]},
        {"options", recorded_options(job)},
        {"counts", counts_json(effect)},
        {"bounds", {{"min", to_json(baked.bounds.min())}, {"max", to_json(baked.bounds.max())}}}};
    if (effect.figures.size() == 1) {
        metadata.update(effect.figures.front());
        metadata.update(effect.common);
        return metadata;
    }
    const Json& worst = *std::max_element(effect.figures.begin(), effect.figures.end(),
                                          [](const Json& left, const Json& right) {
                                              return error_distance(left) < error_distance(right);
                                          });
    metadata["error"] = worst.at("error");
    metadata["error"]["clip"] = worst.at("clip");
    metadata["clips"] = effect.figures;
    metadata.update(effect.common);
    return metadata;
}

std::string format_size(std::size_t bytes) {
    const double kilobytes = static_cast<double>(bytes) / 1000;
    return kilobytes < 1000 ? fmt::format("{:.1f} kB", kilobytes)
                            : fmt::format("{:.1f} MB", kilobytes / 1000);
}

std::string summarise(const Json& metadata, std::size_t bytes) {
    std::vector<std::string> parts{format_size(bytes)};
    if (metadata.contains("clips")) {
        parts.push_back(fmt::format("{} clips", metadata.at("clips").size()));
    }
    for (const auto& count : metadata.at("counts").items()) {
        parts.push_back(fmt::format("{} {}", count.value().get<std::size_t>(), count.key()));
    }
    const Json& error = metadata.at("error");
    std::vector<std::string> errors;
    for (const auto& part : error.items()) {
        if (part.value().is_object() && part.value().contains("distance")) {
            errors.push_back(fmt::format("{} {}", part.key(), millimetres(part.value())));
        } else if (part.value().is_object()) {
            errors.push_back(fmt::format("{} {:.1f}%", part.key(),
                                         100 * part.value().at("share").get<double>()));
        }
    }
    return fmt::format("{}; worst error {} at {:.3f} s{}{}", join(parts), millimetres(error),
                       error.at("time").get<double>(),
                       error.contains("clip") ? " of " + error.at("clip").get<std::string>() : "",
                       errors.size() > 1 ? " (" + join(errors) + ")" : "");
}

} // namespace trailbake
