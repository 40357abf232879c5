#include "trailbake/bake/plan.h"

namespace trailbake {
namespace {

Json counts_of(const Effect& effect, const Performance& performance) {
    const Baked& baked = effect.baked;
    const OutputFormat& format = effect_format(performance.common.job.output);
    const std::size_t bounds = format.has_bounds_triangle && !baked.animations.empty() ? 1 : 0;
    Json counts{{"vertices", baked.mesh.positions.size() + 3 * bounds},
                {"triangles", baked.mesh.indices.size() / 3 + bounds}};
    if (!effect.sections.empty()) {
        counts["sections"] = effect.sections.size();
    }
    if (baked.playback == Playback::skinned) {
        const double keys =
            sum_of(baked.animations, [](const Animation& each) { return each.keys.size(); });
        counts["joints"] = baked.joints.size() + 1;
        counts["keys"] = static_cast<std::size_t>(keys);
    }
    if (baked.playback == Playback::morph) {
        counts["targets"] = baked.targets.size();
    }
    return counts;
}

Json error_json(const Report& report) {
    Json error = measured_json(report.error);
    for (const ErrorPart& part : report.parts) {
        error[part.name] = measured_json(part.measured, part.is_share);
        if (part.percentile_99) {
            error[part.name]["percentile_99"] = to_micrometres(*part.percentile_99);
        }
    }
    return error;
}

Json report_json(const Report& report, const Performance& performance, const Json& common_options) {
    const Performed* played = report.clip ? &performance.clips[*report.clip] : nullptr;
    Json json = played != nullptr ? Json{{"clip", played->clip.name}} : Json::object();
    json.update(report.figures);
    json["error"] = error_json(report);
    if (played != nullptr) {
        if (played->sources.front() != played->clip.name) {
            json["source_clip"] = played->sources.front();
        }
        if (Json own = recorded_options(played->options.job); own != common_options) {
            json["options"] = std::move(own);
        }
        if (!played->blend.clips.empty()) {
            json["blend"] = blend_json(played->blend);
        }
    }
    return json;
}

std::string measured_text(const Measured& measured, bool in_pixels, bool is_share = false) {
    const double rounded = to_micrometres(measured.distance);
    if (is_share) {
        return fmt::format("{:.1f}%", rounded * 100);
    }
    return in_pixels ? fmt::format("{:.2f} px", rounded * pixels_in_metre)
                     : fmt::format("{:.2f} mm", rounded * 1000);
}

/// One that no engine changes. Godot gives a meaning to some endings, so the effect's comes last.
std::string node_name(const EffectFile& trail, bool with_weapon, std::set<std::string>& taken) {
    const std::string stem =
        trail.metadata.value("clip", "") + (with_weapon ? "_" + trail.weapon : "");
    std::string name = plain_name(stem + "_" + trail.name);
    for (std::size_t number = taken.size(); !taken.insert(lower_case(name)).second; ++number) {
        name = plain_name(fmt::format("{}_{}_{}", stem, number, trail.name));
    }
    return name;
}

} // namespace

const Report& worst_report(const Effect& effect) {
    return *std::ranges::max_element(effect.reports, {}, [](const Report& report) {
        return to_micrometres(report.error.distance);
    });
}

Json make_metadata(const Effect& effect, const Performance& performance) {
    constexpr std::array forms{"skinned", "static", "morph"};
    const Job& job = performance.common.job;
    const Baked& baked = effect.baked;
    const Json options = recorded_options(job);
    Json metadata{
        {"version", format_version}, {"kind", kind_row(job.kind).name},
        {"name", job.name},          {"playback", forms[static_cast<std::size_t>(baked.playback)]},
        {"options", options},        {"counts", counts_of(effect, performance)}};
    if (!baked.animations.empty() && baked.animations.front().rate > 0) {
        metadata["key_rate"] =
            std::ranges::max_element(baked.animations, {}, &Animation::rate)->rate;
    }
    metadata["bounds"] = to_json(baked.bounds);
    if (effect.reports.size() == 1) {
        metadata.update(report_json(effect.reports.front(), performance, options));
    } else {
        metadata["error"] = error_json(worst_report(effect));
        metadata["error"]["clip"] = performance.clips[*worst_report(effect).clip].clip.name;
        for (const Report& report : effect.reports) {
            metadata["clips"].push_back(report_json(report, performance, options));
        }
    }
    metadata.update(effect.figures);
    return metadata;
}

std::string format_size(std::size_t bytes) {
    const double kilobytes = static_cast<double>(bytes) / 1000;
    return kilobytes < 1000 ? fmt::format("{:.1f} kB", kilobytes)
                            : fmt::format("{:.1f} MB", kilobytes / 1000);
}

std::string summarise(const Effect& effect, const Performance& performance) {
    const bool several = effect.reports.size() > 1;
    std::vector<std::string> sizes;
    if (several) {
        sizes.push_back(fmt::format("{} clips", effect.reports.size()));
    }
    const Json counts = counts_of(effect, performance);
    for (const auto& count : counts.items()) {
        sizes.push_back(count.value().dump() + " " + count.key());
    }
    const Report& worst = worst_report(effect);
    const bool in_pixels = performance.common.job.rope.in_pixels;
    const auto errors = mapped(worst.parts, [&](const ErrorPart& part) {
        return fmt::format("{} {}", part.name,
                           measured_text(part.measured, in_pixels, part.is_share));
    });
    return fmt::format("{}; worst error {} at {:.3f} s{}{}", join(sizes),
                       measured_text(worst.error, in_pixels), worst.error.time,
                       several ? " of " + performance.clips[*worst.clip].clip.name : "",
                       errors.size() > 1 ? " (" + join(errors) + ")" : "");
}

EffectFile make_pack(std::vector<EffectFile> trails, const Json& counts) {
    const EffectFile& first = trails.front();
    EffectFile pack{.baked = {.material = first.baked.material}, .name = first.name};
    const bool with_weapon =
        std::ranges::count(trails, first.weapon, &EffectFile::weapon) < std::ssize(trails);
    Json& metadata = pack.metadata;
    for (const char* key : {"version", "kind", "name", "playback", "options"}) {
        metadata[key] = first.metadata.at(key);
    }
    Json worst;
    Json entries = Json::array();
    std::set<std::string> names;
    std::set<std::pair<std::string, std::string>> pairs;
    for (EffectFile& trail : trails) {
        Json& own = trail.metadata;
        const std::string clip = own.value("clip", "");
        if (!pairs.emplace(clip, trail.weapon).second) {
            fail("two weapons are named '{}'. Rename one of their files", trail.weapon);
        }
        if (trail.baked.material != pack.baked.material || trail.name != pack.name) {
            fail(
                "'{}' has a look of its own, and a pack has one. Put {{clip}} in the output's name",
                clip);
        }
        pack.nodes.push_back({node_name(trail, with_weapon, names), std::move(trail.baked.mesh),
                              std::move(trail.sections)});
        pack.baked.bounds.extend(trail.baked.bounds);
        if (worst.is_null() || own.at("error").at("distance") > worst.at("distance")) {
            worst = own.at("error");
            worst["clip"] = clip;
        }
        Json& entry = entries.emplace_back(
            Json{{"clip", clip}, {"weapon", trail.weapon}, {"node", pack.nodes.back().name}});
        for (const auto& item : own.items()) {
            if (item.key() != "counts" && item.key() != "bounds" &&
                metadata.value(item.key(), Json()) != item.value()) {
                entry[item.key()] = item.value();
            }
        }
    }
    metadata.update({{"counts", counts}, {"bounds", to_json(pack.baked.bounds)}, {"error", worst}});
    metadata["clips"] = std::move(entries);
    return pack;
}

} // namespace trailbake
