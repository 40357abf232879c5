#include "trailbake/anim/clip.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/time.h"

#include <array>
#include <map>
#include <memory>

namespace trailbake {
namespace {

Vec4 cubic_value(const Channel& channel, const KeyPosition& position) {
    const double length = channel.times[position.next] - channel.times[position.index];
    const Vec4& from = channel.values[3 * position.index + 1];
    const Vec4& slope_out = channel.values[3 * position.index + 2];
    const Vec4& slope_in = channel.values[3 * position.next];
    const Vec4& to = channel.values[3 * position.next + 1];
    const double fraction = position.fraction;
    const double rest = 1 - fraction;
    return from + (to - from) * smoothstep(fraction) +
           (slope_out * rest - slope_in * fraction) * (length * fraction * rest);
}

Vec4 channel_value(const Channel& channel, double time, bool is_rotation) {
    if (channel.interpolation == Interpolation::step) {
        return channel.values[locate(channel.times, time + float_time_slack).index];
    }
    const KeyPosition position = locate(channel.times, time);
    if (channel.interpolation == Interpolation::cubic) {
        const Vec4 value = cubic_value(channel, position);
        return is_rotation ? value.normalized() : value;
    }
    const Vec4& from = channel.values[position.index];
    const Vec4& to = channel.values[position.next];
    if (is_rotation) {
        return slerp(Quat(from), Quat(to), position.fraction).coeffs();
    }
    return from + (to - from) * position.fraction;
}

const Vec4& key_value(const Channel& channel, std::size_t key) {
    return channel.values[channel.interpolation == Interpolation::cubic ? 3 * key + 1 : key];
}

bool holds_still(const Channel& channel) {
    for (std::size_t index = 0; index < channel.values.size(); ++index) {
        const bool is_slope = channel.interpolation == Interpolation::cubic && index % 3 != 1;
        if (channel.values[index] != (is_slope ? Vec4::Zero() : key_value(channel, 0))) {
            return false;
        }
    }
    return true;
}

void add_key_times(Track& track, const Channel& channel) {
    append(track.corners, channel.times);
    for (std::size_t key = 1; key < channel.times.size(); ++key) {
        const bool sudden = channel.interpolation == Interpolation::step ||
                            channel.times[key] - channel.times[key - 1] < step_margin;
        if (sudden && key_value(channel, key) != key_value(channel, key - 1)) {
            track.steps.push_back(channel.times[key]);
        }
    }
}

/// Applies the channels that have at least `least_keys` keys.
TRAILBAKE_HOT void apply_channels(Transform& transform, const std::array<Channel, 3>& channels,
                                  double time, std::size_t least_keys) {
    if (channels[0].times.size() >= least_keys) {
        transform.translation = channel_value(channels[0], time, false).head<3>();
    }
    if (channels[1].times.size() >= least_keys) {
        transform.rotation = Quat(channel_value(channels[1], time, true));
    }
    if (channels[2].times.size() >= least_keys) {
        transform.scale = channel_value(channels[2], time, false).head<3>();
    }
}

} // namespace

Clip rest_clip(std::string name) {
    return {.name = std::move(name), .track = [](int) { return std::optional<Track>(); }};
}

Track still_track(const Transform& transform) {
    return {[transform](double) { return transform; }};
}

Clip with_tracks(Clip clip, std::function<Track(Track, int)> edit) {
    clip.track = [source = std::move(clip.track), change = std::move(edit)](int node) {
        std::optional<Track> track = source(node);
        return track ? std::optional(change(std::move(*track), node)) : std::nullopt;
    };
    return clip;
}

bool same_pose(const Transform& left, const Transform& right) {
    constexpr double rounding = 1e-6;
    const auto same = [&](const Vec3& one, const Vec3& other) {
        return distance(one, other) <= rounding * (1 + one.norm());
    };
    return same(left.translation, right.translation) && same(left.scale, right.scale) &&
           left.rotation.angularDistance(right.rotation) <= rounding;
}

Track keyed_track(const Transform& rest, Channel translation, Channel rotation, Channel scale) {
    if (rotation.interpolation != Interpolation::cubic) {
        for (Vec4& value : rotation.values) {
            if (value.isZero()) {
                fail("a rotation key is all zeros. Export the file again");
            }
            value.normalize();
        }
    }
    auto channels = std::make_shared<std::array<Channel, 3>>(
        std::array{std::move(translation), std::move(rotation), std::move(scale)});
    Track track;
    track.keys_translation = !channels->front().times.empty();
    for (Channel& channel : *channels) {
        if (!holds_still(channel)) {
            add_key_times(track, channel);
        } else if (!channel.times.empty()) {
            channel.times.erase(channel.times.begin() + 1, channel.times.end());
        }
    }
    sort_times(track.corners);
    sort_times(track.steps);
    // A channel that holds still now has one key, and is evaluated only here.
    Transform still = rest;
    apply_channels(still, *channels, 0, 1);
    track.at = [still, channels](double time) {
        Transform transform = still;
        apply_channels(transform, *channels, time, 2);
        return transform;
    };
    return track;
}

Track sampled_track(const std::vector<double>& times, double start,
                    const std::function<Transform(double)>& at) {
    std::array<Channel, 3> channels;
    for (const double time : times) {
        const Transform key = at(time);
        channels[0].values.emplace_back(key.translation.homogeneous());
        channels[1].values.push_back(key.rotation.coeffs());
        channels[2].values.emplace_back(key.scale.homogeneous());
        channels[0].times.push_back(time - start);
    }
    channels[1].times = channels[2].times = channels[0].times;
    return keyed_track({}, std::move(channels[0]), std::move(channels[1]), std::move(channels[2]));
}

void sort_by_time(std::vector<Event>& events) {
    std::ranges::stable_sort(events, {}, &Event::time);
}

void make_names_unique(std::vector<Clip>& clips) {
    std::map<std::string, int> uses;
    for (const Clip& clip : clips) {
        ++uses[clip.name];
    }
    for (std::size_t index = 0; index < clips.size(); ++index) {
        Clip& clip = clips[index];
        if (clip.name.empty() || uses[clip.name] > 1) {
            clip.aliases.push_back(clip.name);
            clip.name += fmt::format("#{}", index);
        }
    }
}

} // namespace trailbake
