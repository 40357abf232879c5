#include "trailbake/core/context.h"
#include "trailbake/core/fail.h"
#include "trailbake/skin/skin.h"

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

double gate_share(const StripClip& clip, const StripErrors& errors) {
    return errors.worst().distance / default_gate(clip.size);
}

/// A quick fit that is plainly off is made again thoroughly, if it `may_retry`.
void encode_clip(Encoded& encoded, const Skin& skin, std::size_t index, bool may_retry) {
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
        Animation animation = (rod ? fit_rod : fit_skin)(skin, clip, is_thorough);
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

using Verdict = std::function<bool(const StripClip&, const StripErrors&)>;

/// `skin` is the plan that all trials share, with no deformers or mesh yet.
/// Gives up at a clip that `passes` refuses. That is soonest if it starts with the `hardest`.
Trial try_skin(Skin skin, std::size_t joints, const Verdict& passes = {}, std::size_t hardest = 0) {
    const StripSet& set = skin.set;
    const std::size_t count = set.clips.size();
    skin.deformers = skin.deformers_in(joints);
    skin.mesh = set.mesh(skin.deformers - 3);
    Encoded encoded{(set.rod ? bind_rod : bind_skin)(skin), skin.mesh,
                    std::vector<StripErrors>(count)};
    encoded.baked.animations.resize(count);
    std::atomic<std::size_t> failed = count;
    const auto encode = [&](std::size_t turn) {
        if (const std::size_t index = (hardest + turn) % count; failed == count) {
            encode_clip(encoded, skin, index, set.rod || joints >= usual_joints);
            if (passes && !passes(set.clips[index], encoded.errors[index])) {
                failed = index;
            }
        }
    };
    in_parallel(count, encode);
    if (failed < count) {
        return {.hardest = failed};
    }
    (set.rod ? set_rod_rest_pose : set_rest_pose)(encoded.baked, skin);
    const std::vector<double> shares = tabulate(
        count, [&](std::size_t clip) { return gate_share(set.clips[clip], encoded.errors[clip]); });
    const auto worst = std::ranges::max_element(shares);
    return {std::move(encoded), *worst, static_cast<std::size_t>(worst - shares.begin())};
}

/// Tries a skin that is of use only if its error is under `ratio` times that of `best`.
Trial try_against(const Skin& plan, std::size_t joints, const Trial& best, double ratio) {
    const auto passes = [&](const StripClip& clip, const StripErrors& errors) {
        return gate_share(clip, errors) < ratio * best.share;
    };
    return try_skin(plan, joints, passes, best.hardest);
}

/// A trail's fit can end in a poorer minimum, so smaller skins are tried until one is clearly
/// worse.
Encoded best_within(const Skin& plan, std::size_t joints) {
    constexpr double clearly_worse = 1.15;
    Trial best = try_skin(plan, joints);
    for (std::size_t rung = plan.set.rod ? 0 : ladder.size(); rung-- > 0;) {
        const std::size_t deformers = plan.deformers_in(ladder[rung].joints);
        if (deformers >= plan.deformers_in(joints) || deformers < fewest_deformers) {
            continue;
        }
        Trial smaller = try_against(plan, ladder[rung].joints, best, clearly_worse);
        if (!smaller.encoded) {
            break;
        }
        if (smaller.share < best.share) {
            best = std::move(smaller);
        }
    }
    return std::move(*best.encoded);
}

Encoded fewest_that_serve(const Skin& plan, double spans) {
    auto rung = std::ranges::find_if(ladder, [&](const Rung& each) {
        return each.joints == portable_joints ||
               static_cast<double>(plan.deformers_in(each.joints)) >= std::max(spans, 2.0) + 3;
    });
    // Only clips that are this near the truth may have fewer than the usual joints.
    const auto flawless = [](const StripClip& clip, const StripErrors& errors) {
        return errors.worst().distance <= clip.size / 42 && errors.edge_p99 <= clip.size / 110;
    };
    Trial best;
    for (; !plan.set.rod && rung->joints < usual_joints; ++rung) {
        if (best = try_skin(plan, rung->joints, flawless, best.hardest); best.encoded) {
            return std::move(*best.encoded);
        }
    }
    const std::size_t for_spans = plan.other_joints() + static_cast<std::size_t>(spans) + 3;
    best = try_skin(plan, plan.set.rod ? for_spans : rung->joints);
    const auto accepted = [&] {
        if (!plan.set.rod) {
            return rung->accepted;
        }
        constexpr std::size_t most_for_goal = 48;
        const double size = plan.set.clips[best.hardest].size;
        return rung->joints < most_for_goal ? plan.set.rod->goal * size / default_gate(size) : 1;
    };
    while (best.share > accepted() && ++rung != ladder.end()) {
        constexpr double worth_it = 0.9;
        Trial larger = try_against(plan, rung->joints, best, worth_it);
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
    Skin plan{set, tolerance};
    if (!set.rod) {
        const std::size_t links = plan.links = links_for(set, joints.value_or(usual_joints));
        // The first undoing joint stands for the bone itself.
        plan.limb = choose_limb(set, set.embedded ? std::max<std::size_t>(links, 1) - 1 : links);
    } else if (const std::size_t corners = set.rod->corners; corners == 0) {
        plan.helpers = choose_helpers(set, joints);
    } else {
        const int most = joints.value_or(ladder.back().joints);
        // Its helpers give way first.
        for (int room = most; room == most || (room >= 6 && plan.deformers_in(most) < corners);
             --room) {
            plan.helpers = choose_helpers(set, room);
        }
        if (plan.deformers_in(most) < corners) {
            fail("it needs {} joints, one for each link, and may have {}. Raise --joints, or use "
                 "longer links",
                 plan.other_joints() + corners, most);
        }
        return std::move(*try_skin(plan, plan.other_joints() + corners).encoded);
    }
    return joints ? best_within(plan, *joints) : fewest_that_serve(plan, spans);
}

} // namespace trailbake
