#include "trailbake/skin/budget.h"

#include "trailbake/core/context.h"
#include "trailbake/core/fail.h"
#include "trailbake/skin/fit.h"
#include "trailbake/skin/spline_weights.h"

#include <atomic>

namespace trailbake {
namespace {

/// A size of skin, and the share of the gate up to which its error is accepted.
struct Rung {
    std::size_t joints = 0;
    double accepted = 0;
};

constexpr std::size_t usual_joints = 20;

/// Only what would otherwise fail takes a skin past 32 joints. The last is Bevy's limit.
constexpr std::array<Rung, 11> ladder{{{12},
                                       {14},
                                       {16},
                                       {18},
                                       {usual_joints, 0.125},
                                       {24, 0.125},
                                       {32, 1},
                                       {48, 0.25},
                                       {portable_joints, 0.4},
                                       {128, 0.4},
                                       {256, 1}}};

/// Whether a clip is so near the truth that a skin may have fewer than the usual joints.
bool is_flawless(const StripClip& clip, const StripErrors& errors) {
    return errors.worst().distance <= clip.size / 42 && errors.edge_p99 <= clip.size / 110;
}

/// What all the skins that are tried share.
struct Trials {
    const StripSet& set;
    std::size_t links = 0;
    Limb limb;
    double tolerance = 0;
    std::vector<Mount> mounts;

    std::size_t joints_beside() const {
        return set.rod ? 1 + mounts.size() : joints_beside_deformers(set, links);
    }

    std::size_t deformers_in(std::size_t joints) const {
        return (std::max(joints, joints_beside()) - joints_beside()) / set.lanes;
    }

    /// The clip's error, as a share of its gate.
    double share_of(std::size_t clip, const StripErrors& errors) const {
        return errors.worst().distance / default_gate(set.clips[clip].size);
    }
};

/// A quick fit that is plainly off is made again thoroughly, if it `may_retry`.
void encode_clip(Encoded& encoded, const Skin& skin, std::size_t index, double tolerance,
                 bool may_retry) {
    const StripClip& clip = skin.set.clips[index];
    const std::optional<Rod>& rod = skin.set.rod;
    const double plain =
        std::max(std::max(clip.size, 1.0) / 30, rod ? 0.75 * rod->goal * clip.size : 0);
    // A rod may miss its length by a quarter of what it may stray.
    const auto fault = [&](const StripErrors& errors) {
        return std::max(errors.edge.distance, 4 * errors.stretch.distance * clip.size);
    };
    const auto worst = [&](const StripErrors& errors) {
        return std::max(fault(errors), errors.head.distance);
    };
    StripErrors& best = encoded.errors[index];
    for (const bool is_thorough : {false, true}) {
        Animation animation = (rod ? fit_rod : fit_skin)(skin, clip, tolerance, is_thorough);
        const StripErrors errors =
            measure_strips(skin.set, skin.mesh, encoded.baked, animation, clip);
        if (!is_thorough || worst(errors) < worst(best)) {
            encoded.baked.animations[index] = std::move(animation);
            best = errors;
        }
        if (!may_retry || fault(best) < plain) {
            break;
        }
    }
}

struct Trial {
    std::optional<Encoded> encoded; ///< Empty if it was given up.
    double share = 0;               ///< Of its gate, that the hardest clip takes.
    std::size_t hardest = 0;        ///< Or, if it was given up, a clip that failed.
};

using Verdict = std::function<bool(std::size_t clip, const StripErrors&)>;

/// Gives up at a clip that `passes` refuses. That is soonest if it starts with the `hardest`.
Trial try_skin(const Trials& trials, std::size_t joints, const Verdict& passes = {},
               std::size_t hardest = 0) {
    const StripSet& set = trials.set;
    const std::size_t deformers = trials.deformers_in(joints);
    const std::size_t count = set.clips.size();
    const Skin skin{
        set, {trials.links, deformers}, trials.limb, set.mesh(deformers - 3), trials.mounts};
    Encoded encoded{(set.rod ? bind_rod : bind_skin)(skin), skin.mesh,
                    std::vector<StripErrors>(count)};
    Baked& baked = encoded.baked;
    baked.animations.resize(count);
    std::atomic<std::size_t> failed = count;
    const auto encode = [&](std::size_t turn) {
        if (const std::size_t index = (hardest + turn) % count; failed == count) {
            encode_clip(encoded, skin, index, trials.tolerance, set.rod || joints >= usual_joints);
            if (passes && !passes(index, encoded.errors[index])) {
                failed = index;
            }
        }
    };
    in_parallel(count, encode);
    if (failed < count) {
        return {.hardest = failed};
    }
    (set.rod ? set_rod_rest_pose : set_rest_pose)(baked, skin);
    Trial trial;
    for (std::size_t clip = 0; clip < count; ++clip) {
        if (const double share = trials.share_of(clip, encoded.errors[clip]); share > trial.share) {
            trial = {.share = share, .hardest = clip};
        }
    }
    trial.encoded = std::move(encoded);
    return trial;
}

/// Tries a skin that is of use only if its error is under `ratio` times that of `best`.
Trial try_against(const Trials& trials, std::size_t joints, const Trial& best, double ratio) {
    const auto passes = [&](std::size_t clip, const StripErrors& errors) {
        return trials.share_of(clip, errors) < ratio * best.share;
    };
    return try_skin(trials, joints, passes, best.hardest);
}

/// A trail's fit can end in a poorer minimum, so smaller skins are tried until one is clearly
/// worse.
Encoded best_within(const Trials& trials, std::size_t joints) {
    constexpr double clearly_worse = 1.15;
    Trial best = try_skin(trials, joints);
    for (std::size_t rung = trials.set.rod ? 0 : ladder.size(); rung-- > 0;) {
        const std::size_t deformers = trials.deformers_in(ladder[rung].joints);
        if (deformers >= trials.deformers_in(joints) || deformers < fewest_deformers) {
            continue;
        }
        Trial smaller = try_against(trials, ladder[rung].joints, best, clearly_worse);
        if (!smaller.encoded) {
            break;
        }
        if (smaller.share < best.share) {
            best = std::move(smaller);
        }
    }
    return std::move(*best.encoded);
}

Encoded fewest_that_serve(const Trials& trials, double spans) {
    auto rung = std::ranges::find_if(ladder, [&](const Rung& each) {
        return each.joints == portable_joints ||
               static_cast<double>(trials.deformers_in(each.joints)) >= std::max(spans, 2.0) + 3;
    });
    const auto flawless = [&](std::size_t clip, const StripErrors& errors) {
        return is_flawless(trials.set.clips[clip], errors);
    };
    Trial best;
    for (; !trials.set.rod && rung->joints < usual_joints; ++rung) {
        if (best = try_skin(trials, rung->joints, flawless, best.hardest); best.encoded) {
            return std::move(*best.encoded);
        }
    }
    best = try_skin(trials, trials.set.rod
                                ? trials.joints_beside() + static_cast<std::size_t>(spans) + 3
                                : rung->joints);
    const auto accepted = [&] {
        const std::optional<Rod>& rod = trials.set.rod;
        constexpr std::size_t most_for_goal = 48;
        const double size = trials.set.clips[best.hardest].size;
        return !rod                           ? rung->accepted
               : rung->joints < most_for_goal ? rod->goal * size / default_gate(size)
                                              : 1;
    };
    while (best.share > accepted() && ++rung != ladder.end()) {
        constexpr double worth_it = 0.9;
        Trial larger = try_against(trials, rung->joints, best, worth_it);
        if (!larger.encoded) {
            break;
        }
        best = std::move(larger);
    }
    return std::move(*best.encoded);
}

} // namespace

Encoded skin_within_budget(const StripSet& set, std::optional<int> joints, double spans,
                           double tolerance) {
    Trials trials{.set = set, .tolerance = tolerance};
    if (!set.rod) {
        const std::size_t links = trials.links = links_for(set, joints.value_or(usual_joints));
        // The first undoing joint stands for the bone itself.
        trials.limb = choose_limb(set, set.embedded ? std::max<std::size_t>(links, 1) - 1 : links);
    } else if (const std::size_t corners = set.rod->corners; corners == 0) {
        trials.mounts = choose_mounts(set, joints);
    } else {
        const int most = joints.value_or(ladder.back().joints);
        // Its mounts give way first.
        for (int room = most; room == most || (room >= 6 && trials.deformers_in(most) < corners);
             --room) {
            trials.mounts = choose_mounts(set, room);
        }
        if (trials.deformers_in(most) < corners) {
            fail("it needs {} joints, one for each link, and may have {}. Raise --joints, or use "
                 "longer links",
                 trials.joints_beside() + corners, most);
        }
        return std::move(*try_skin(trials, trials.joints_beside() + corners).encoded);
    }
    return joints ? best_within(trials, *joints) : fewest_that_serve(trials, spans);
}

} // namespace trailbake
