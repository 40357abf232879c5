#include "trailbake/rope/strain.h"

#include "trailbake/core/fail.h"
#include "trailbake/rope/path.h"

#include <map>

namespace trailbake::rope {
namespace {

/// A share of the length. Less stretch than this cannot be seen.
constexpr double noticeable_stretch = 0.02;

/// Metres. An end that is no deeper in something only touches it.
constexpr double noticeable_depth = 0.005;

struct Strain {
    double amount = 0;
    double time = 0;
    std::string text;
};

/// The collider that the most of the rope lies against, or else the ground.
std::string obstacle_of(const Pose& pose, const Surroundings& now, const Rigging& rigging) {
    constexpr double touching = 1.02; // Of the radius.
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

std::vector<std::string> strain_notes(const Strand& strand, const Stage& stage,
                                      const Rigging& rigging, const RopeOptions& options) {
    constexpr double rate = 60;
    const double radius = largest_radius(options);
    std::map<std::string, Strain> worst;
    for (const double time : sample_times(strand, rate)) {
        const Surroundings now = stage.at(time);
        const auto bury = [&](const char* end, const std::string& where, double depth) {
            Strain& strain = worst[end + where];
            if (depth > std::max(strain.amount, noticeable_depth)) {
                strain = {depth, time,
                          fmt::format("the {} end is {:.0f} mm {}, so the rope passes through it",
                                      end, depth * 1000, where)};
            }
        };
        const auto check_end = [&](const char* end, const Vec3& point) {
            bury(end, "under the floor of --ground",
                 now.ground ? *now.ground - radius - point.y() : 0);
            for (std::size_t index = 0; index < now.capsules.size(); ++index) {
                const Capsule& capsule = now.capsules[index];
                bury(end, "inside " + rigging.colliders[index].name,
                     capsule.radius - radius -
                         distance_to_segment(point, capsule.from, capsule.to));
            }
        };
        check_end("--from", now.from);
        if (!now.to) {
            continue;
        }
        check_end("--to", *now.to);
        const Pose pose = strand.at(time);
        const double stretch = arc_lengths(pose.points).back() / now.length - 1;
        if (Strain& strain = worst[""]; stretch > std::max(strain.amount, noticeable_stretch)) {
            strain = {stretch, time, stretch_text(pose, now, rigging, stretch)};
        }
    }
    std::vector<std::string> notes;
    for (const auto& entry : worst) {
        const Strain& strain = entry.second;
        if (strain.amount > 0) {
            notes.push_back(strand.duration > 0 ? fmt::format("{} at {:.2f} s: {}", strand.name,
                                                              strain.time, strain.text)
                                                : strain.text);
        }
    }
    return notes;
}

} // namespace trailbake::rope
