#include "trailbake/core/fail.h"
#include "trailbake/curve/frames.h"
#include "trailbake/rope/physics/simulate.h"

namespace trailbake::rope {
namespace {

/// A share of the length. Less stretch than this cannot be seen.
constexpr double noticeable_stretch = 0.02;

/// Metres. An end that is no deeper in something only touches it.
constexpr double noticeable_depth = 0.005;

/// The collider that the most of the rope lies against, or else the ground.
std::string obstacle_of(const Pose& pose, const Surroundings& now, const Rigging& rigging) {
    constexpr double touching = 1.2; // Of the radius.
    std::string name = "--ground";
    std::ptrdiff_t most = 0;
    for (std::size_t index = 0; index < now.capsules.size(); ++index) {
        const Capsule& capsule = now.capsules[index];
        const auto count = std::ranges::count_if(pose.points, [&](const Vec3& point) {
            return distance_to_segment(point, capsule.from, capsule.to) < capsule.radius * touching;
        });
        if (count > most || (index == 0 && !now.ground)) {
            most = count;
            name = rigging.colliders[index].name;
        }
    }
    return name;
}

std::string stretch_text(const Pose& pose, const Surroundings& now, const Rigging& rigging,
                         double stretch) {
    const double by_ends = distance(now.from, *now.to) / now.length - 1;
    if (by_ends > stretch / 2) {
        return fmt::format(
            "the ends are farther apart than --length {:g}, and stretch the rope by {:.1f}%",
            now.length, 100 * stretch);
    }
    return fmt::format("the way round {} stretches the rope by {:.1f}%. Move or shrink that, or "
                       "lengthen the rope",
                       obstacle_of(pose, now, rigging), 100 * stretch);
}

} // namespace

std::map<std::string, Strain> find_strains(const Strand& strand, const Stage& stage,
                                           const Rigging& rigging) {
    constexpr double rate = 30;
    std::map<std::string, Strain> worst;
    for (const double time : sample_times(strand, rate)) {
        const auto has_time = [&](const Span& window) { return window.contains(time); };
        if (!rigging.windows.empty() && std::ranges::none_of(rigging.windows, has_time)) {
            continue;
        }
        const Surroundings now = stage.at(time);
        const auto keep = [&](const std::string& kind, double amount, const std::string& text) {
            if (Strain& strain = worst[kind]; amount > strain.amount) {
                strain = {amount, strand.duration > 0
                                      ? fmt::format("{} at {:.2f} s: {}", strand.name, time, text)
                                      : text};
            }
        };
        const auto check_end = [&](const char* end, const Vec3& point) {
            const auto bury = [&](const char* where, const std::string& name, double depth) {
                if (depth > noticeable_depth) {
                    keep(std::string(end) + where, depth,
                         fmt::format("the {} end is {:.0f} mm {} {}, so the rope passes through it",
                                     end, depth * 1000, where, name));
                }
            };
            bury("under", "the floor of --ground", now.ground ? *now.ground - point.y() : 0);
            for (std::size_t index = 0; index < now.capsules.size(); ++index) {
                const Capsule& capsule = now.capsules[index];
                bury("inside", rigging.colliders[index].name,
                     capsule.radius - distance_to_segment(point, capsule.from, capsule.to));
            }
        };
        check_end("--from", now.from);
        if (now.to) {
            check_end("--to", *now.to);
            const Pose pose = strand.at(time);
            if (const double stretch = arc_lengths(pose.points).back() / now.length - 1;
                stretch > noticeable_stretch) {
                keep("stretch", stretch, stretch_text(pose, now, rigging, stretch));
            }
        }
    }
    return worst;
}

} // namespace trailbake::rope
