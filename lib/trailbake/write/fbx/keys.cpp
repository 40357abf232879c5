#include "trailbake/write/fbx/effect.h"

namespace trailbake::fbx {
namespace {

/// A time that was stored as a float lands on the frame that it means.
std::int64_t ticks_of(const Builder& file, double time) {
    constexpr double float_rounding = 2e-7; // A share of the time: about two steps of a float.
    const double frame = std::round(time * file.frame_rate) / file.frame_rate;
    const bool on_frame = std::abs(time - frame) <= float_rounding * (1 + time);
    return std::llround((on_frame ? frame : time) * file.ticks_per_second);
}

Vec3 unwrapped(const Vec3& degrees, const Vec3& reference) {
    return degrees + 360 * ((reference - degrees) / 360).array().round().matrix();
}

/// Each rotation has two sets of angles, apart from whole turns. Where the first and last axes line
/// up it has a whole family, of which this takes the one that leaves the first angle alone.
Vec3 nearest_angles(const Quat& turn, const AxisOrder& order, const Vec3& previous) {
    constexpr double locked_degrees = 1e-4;
    Vec3 angles = to_euler(turn, order);
    if (90 - std::abs(angles[order[1]]) < locked_degrees) {
        angles[order[0]] = previous[order[0]];
        angles[order[2]] = 0;
        const Quat rest = turn * from_euler(angles, order).conjugate();
        angles[order[2]] = std::atan2(rest.vec()[order[2]], rest.w()) * 360 / std::numbers::pi;
        return unwrapped(angles, previous);
    }
    Vec3 other = angles + Vec3::Constant(180);
    other[order[1]] = 180 - angles[order[1]];
    angles = unwrapped(angles, previous);
    other = unwrapped(other, previous);
    return (other - previous).squaredNorm() < (angles - previous).squaredNorm() ? other : angles;
}

Id add_curve(Builder& file, const std::vector<std::int64_t>& ticks,
             const std::vector<float>& values, bool steps) {
    std::vector<std::int64_t> kept_ticks;
    std::vector<float> kept;
    for (std::size_t key = 0; key < values.size(); ++key) {
        if (key == 0 || key + 1 == values.size() || values[key] != values[key - 1] ||
            values[key] != values[key + 1]) {
            kept_ticks.push_back(ticks[key]);
            kept.push_back(values[key]);
        }
    }
    constexpr std::int32_t linear = 0x104;
    constexpr std::int32_t constant = 0x102;
    // Both tangent weights are a third, in ten-thousandths, packed into the bits of one float.
    const auto default_weights = std::bit_cast<float>(std::uint32_t{3333} << 16U | 3333U);
    return add_object(
        file, {"AnimationCurve", "AnimCurve", ""}, "",
        {element("Default", double{kept.front()}), element("KeyVer", 4008),
         element("KeyTime", kept_ticks), element("KeyValueFloat", kept),
         element("KeyAttrFlags", std::vector{steps ? constant : linear}),
         element("KeyAttrDataFloat", std::vector<float>{0, 0, default_weights, 0}),
         element("KeyAttrRefCount", std::vector{static_cast<std::int32_t>(kept.size())})});
}

} // namespace

std::vector<double> frame_times(const Builder& file, double duration) {
    std::vector<double> times = time_grid({0, duration}, file.frame_rate);
    const auto same_tick = [&](double left, double right) {
        return ticks_of(file, left) >= ticks_of(file, right);
    };
    times.erase(std::unique(times.begin(), times.end(), same_tick), times.end());
    return times;
}

Timeline add_take(Builder& file, const std::string& name, double duration,
                  std::vector<Element> properties) {
    const std::int64_t start = 0;
    const std::int64_t stop = ticks_of(file, duration);
    properties.insert(properties.begin(),
                      {time_property("LocalStart", start), time_property("LocalStop", stop),
                       time_property("ReferenceStart", start),
                       time_property("ReferenceStop", stop)});
    const Id take = add_object(file, {"AnimationStack", "AnimStack", ""}, name,
                               {property_list(std::move(properties))});
    child_named(file.root, "Takes")
        .children.push_back(block(element("Take", name), {element("FileName", name + ".tak"),
                                                          element("LocalTime", start, stop),
                                                          element("ReferenceTime", start, stop)}));
    return {add_layer(file, take), start};
}

Id add_layer(Builder& file, Id take) {
    const Id layer = add_object(file, {"AnimationLayer", "AnimLayer", ""}, "BaseLayer", {});
    connect(file, layer, take);
    return layer;
}

NodeKeys to_node_keys(const NodeProperties& node, const std::vector<Transform>& poses) {
    const Quat before =
        node.rotation_active ? from_euler(node.parts[pre_rotation]) : Quat::Identity();
    const Quat after =
        node.rotation_active ? from_euler(node.parts[post_rotation]) : Quat::Identity();
    NodeProperties posed = node;
    posed.parts[translation] = Vec3::Zero();
    NodeKeys keys;
    for (const Transform& pose : poses) {
        posed.parts[rotation] =
            nearest_angles(before.conjugate() * pose.rotation.normalized() * after,
                           axis_order(node), posed.parts[rotation]);
        posed.parts[scaling] = pose.scale;
        // What is left of the move once the pivots have had their share.
        keys[0].emplace_back(pose.translation - local_transform(posed).translation);
        keys[1].push_back(posed.parts[rotation]);
        keys[2].push_back(pose.scale);
    }
    return keys;
}

CurveTarget part_of(Id model, std::size_t part) {
    return {model, part_names[keyed_components[part]], std::string_view("TRS").substr(part, 1)};
}

void add_curves(Builder& file, const Timeline& timeline, const CurveTarget& target,
                const std::vector<double>& times, const std::vector<Vec3>& values,
                const AxisSet& keyed) {
    const auto axes = target.is_vector ? std::vector<std::string>{"d|X", "d|Y", "d|Z"}
                                       : std::vector{fmt::format("d|{}", target.property)};
    std::vector<Element> firsts = tabulate(std::ssize(axes), [&](auto axis) {
        return number_property(axes[axis], values.front()[axis]);
    });
    const Id node = add_object(file, {"AnimationCurveNode", "AnimCurveNode", ""}, target.name,
                               {property_list(std::move(firsts))});
    connect(file, node, timeline.layer);
    connect(file, node, target.object, target.property);
    const auto ticks =
        mapped(times, [&](double time) { return timeline.start + ticks_of(file, time); });
    for (int axis = 0; axis < std::ssize(axes); ++axis) {
        if (keyed[axis]) {
            const auto numbers =
                mapped(values, [&](const Vec3& value) { return narrow(value[axis]); });
            connect(file, add_curve(file, ticks, numbers, target.steps), node, axes[axis]);
        }
    }
}

} // namespace trailbake::fbx
