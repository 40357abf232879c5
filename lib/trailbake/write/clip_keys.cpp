#include "trailbake/write/clip_keys.h"

namespace trailbake {
namespace {

/// Metres from a joint to the farthest thing that it moves, such as the tip of a sword.
constexpr double limb_reach = 2;

/// Errors add up along a limb, though seldom all in one direction.
constexpr double share_of_tolerance = 0.25;

/// Weights and colours run from 0 to 1, and this is well under one step of 8 bits.
constexpr double property_tolerance = 5e-4;

bool is_on_frame(const KeyTiming& timing, double time) {
    constexpr double float_rounding = 2e-6;
    const double near = float_rounding * std::max(time, 1.0);
    return !times_within(timing.frames, {time - near, time + near}).empty();
}

template <class At, class ErrorOf>
auto fit_tracks(std::span<const Track> tracks, const KeyTiming& timing, const At& at,
                double tolerance, const ErrorOf& error) {
    std::vector<double> corners;
    std::vector<double> around_steps;
    for (const Track& track : tracks) {
        append(corners, track.corners);
        for (const double step : track.steps) {
            append(around_steps, {step - step_margin, step, step + step_margin});
        }
    }
    if (!corners.empty()) {
        std::erase_if(corners, [&](double time) { return is_on_frame(timing, time); });
        append(corners, timing.frames);
    }
    auto probes =
        probe(make_breaks({0, timing.duration}, corners, around_steps), at, tolerance, error);

    // Keys are chosen twice. The first choice prefers only corners on frames. The second must keep
    // those that it chose, and adds the source's corners between frames where they are needed.
    auto only_frames = probes;
    for (auto& each : only_frames) {
        if (each.mark == Mark::corner && !is_on_frame(timing, each.time)) {
            each.mark = Mark::smooth;
        }
    }
    for (const auto& key : choose_keys(only_frames, tolerance, error)) {
        if (key.mark == Mark::corner) {
            probes[probe_before(probes, key.time)].mark = Mark::required;
        }
    }
    return choose_keys(probes, tolerance, error);
}

using Numbers = Eigen::VectorXd;

std::vector<Probe<Numbers>> fit_property(std::span<const Track> lanes, bool is_switch,
                                         const KeyTiming& timing) {
    const auto at = [&](double time) {
        Numbers numbers(lanes.size());
        std::ranges::transform(lanes, numbers.begin(), [&](const Track& lane) {
            const double number = lane.at(time).translation.x();
            return is_switch ? std::round(number) : number;
        });
        return numbers;
    };
    const auto error = [](const Numbers& from, const Numbers& to, double fraction,
                          const Numbers& actual) {
        const double size = std::max(actual.cwiseAbs().maxCoeff(), 1.0);
        return (from + (to - from) * fraction - actual).cwiseAbs().maxCoeff() / size;
    };
    return fit_tracks(lanes, timing, at, property_tolerance, error);
}

} // namespace

std::vector<Probe<Transform>> fit_bone(const Rig& rig, int node, const Track& track,
                                       const KeyTiming& timing, double tolerance) {
    const Vec3 reach = Vec3::Constant(limb_reach).cwiseQuotient(rest_scale(rig, node));
    const auto error = [&](const Transform& from, const Transform& to, double fraction,
                           const Transform& actual) {
        const Affine shown = to_matrix(mix(from, to, fraction));
        const Affine wanted = to_matrix(actual);
        const Mat3 misses = ((shown.linear() - wanted.linear()) * reach.asDiagonal()).colwise() +
                            Vec3(shown.translation() - wanted.translation());
        return misses.colwise().norm().maxCoeff();
    };
    const int parent = rig.nodes[node].parent;
    const double unit = parent == no_node ? 1 : rest_scale(rig, parent).maxCoeff();
    auto keys =
        fit_tracks({&track, 1}, timing, track.at, tolerance * share_of_tolerance / unit, error);
    // Not every engine takes the shorter way between two keys by itself.
    for (std::size_t index = 1; index < keys.size(); ++index) {
        Quat& rotation = keys[index].value.rotation;
        rotation = on_side_of(keys[index - 1].value.rotation, rotation);
    }
    return keys;
}

void add_property_channel(GltfDocument& document, GltfJson& animation, const GltfJson& channel,
                          const GltfJson& like, std::span<const Track> lanes,
                          const KeyTiming& timing) {
    // glTF keys true and false as bytes that step.
    constexpr int unsigned_byte = 5121;
    const bool is_switch =
        like.value("componentType", 0) == unsigned_byte && !like.value("normalized", false);
    Floats times;
    Floats values;
    for (const Probe<Numbers>& key : fit_property(lanes, is_switch, timing)) {
        times.push_back(narrow(key.time));
        append_floats(values, key.value);
    }
    GltfJson sampler{{"input", add_floats(document, times, 1)}};
    const std::vector<std::uint8_t> switches(values.begin(),
                                             is_switch ? values.end() : values.begin());
    const std::size_t view = add_view(document, is_switch ? bytes_of(switches) : bytes_of(values));
    // Morph weights are scalars, however many a key has.
    const std::size_t width = like.value("type", "SCALAR") == "SCALAR" ? 1 : lanes.size();
    GltfJson accessor = float_accessor(view, 0, values.size() / width, width);
    if (is_switch) {
        accessor["componentType"] = unsigned_byte;
        sampler["interpolation"] = "STEP";
    }
    sampler["output"] = add_object(document, "accessors", std::move(accessor));
    animation["channels"].push_back(channel);
    animation["channels"].back()["sampler"] = animation["samplers"].size();
    animation["samplers"].push_back(std::move(sampler));
}

} // namespace trailbake
