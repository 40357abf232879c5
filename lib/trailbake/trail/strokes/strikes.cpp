#include "trailbake/core/text.h"
#include "trailbake/trail/strokes/strokes.h"

// The tip's path is divided into swings where it slows or turns back, and each swing gets a score.
// docs/methods.md says how the score's weights were found.

namespace trailbake {
namespace {

/// The clip on its frames. Velocities are from each frame to the next, and 0 across a cut.
struct Frames {
    std::vector<double> times;
    std::vector<Vec3> hips; ///< The highest ancestor that moves.
    std::vector<Vec3> tips; ///< From the hips.
    std::vector<Vec3> tip_velocities;
    std::vector<Vec3> hand_velocities;
    double size = 0; ///< Metres: the farthest that the tip gets from an ancestor that moves.

    double speed(int frame) const { return tip_velocities[frame].norm(); }
};

/// From frame `first` to frame `end`.
struct Swing {
    int first = 0;
    int end = 0;
    double effort = 0; ///< The highest mean of the hand's and the tip's speed, in sizes a second.
    double score = 0;
    bool strikes = false;
};

/// On the clip's own frames, but near 30 Hz: faster capture would add only its noise.
std::vector<double> strike_grid(const Clip& clip) {
    constexpr double least_rate = 20;
    constexpr double usual_rate = 30;
    const double own = clip.frame_rate;
    const double rate =
        own < least_rate ? own * std::ceil(least_rate / own) : own / std::round(own / usual_rate);
    return time_grid({0, clip.duration}, rate);
}

/// Without `travel`, a steady velocity that is no part of any swing.
std::vector<Vec3> velocities(const std::vector<double>& times, const std::vector<Vec3>& points,
                             const std::vector<Span>& cuts, const Vec3& travel) {
    std::vector<Vec3> result(times.size() - 1, Vec3::Zero());
    for (std::size_t at = 0; at < result.size(); ++at) {
        const auto cut = std::ranges::upper_bound(cuts, times[at] - step_margin, {}, &Span::to);
        if (cut == cuts.end() || cut->from >= times[at + 1]) {
            result[at] = (points[at + 1] - points[at]) / (times[at + 1] - times[at]) - travel;
        }
    }
    return result;
}

Frames sample_frames(const Rig& rig, const Clip& clip, const BladeMotion& blade,
                     const std::vector<Span>& cuts) {
    Frames frames{strike_grid(clip)};
    const Motion chain = make_motion(rig, clip, make_skeleton(rig, {blade.bone}).nodes);
    const std::vector<std::vector<Affine>> poses = mapped(frames.times, chain.at);
    const auto is_still = [&](std::size_t link) {
        return std::ranges::all_of(poses, [&](const std::vector<Affine>& pose) {
            constexpr double key_noise = 1e-3;
            return pose[link].matrix().isApprox(poses[0][link].matrix(), key_noise);
        });
    };
    std::size_t top = 0;
    while (top + 2 < poses[0].size() && is_still(top)) {
        ++top;
    }
    std::vector<Vec3> tips;
    std::vector<Vec3> hands;
    for (const std::vector<Affine>& pose : poses) {
        const Blade edge = blade.at(frames.times[tips.size()]);
        tips.push_back(edge.tip);
        hands.emplace_back(pose.back().translation());
        frames.hips.emplace_back(pose[top].translation());
        frames.tips.emplace_back(edge.tip - frames.hips.back());
        for (const Affine& link : std::span(pose).subspan(top)) {
            frames.size =
                std::max({frames.size, length_of(edge), distance(edge.tip, link.translation())});
        }
    }
    const std::vector<Vec3> carried = velocities(frames.times, frames.hips, cuts, Vec3::Zero());
    const auto median = [&](int axis) {
        return median_of(carried, [&](const Vec3& velocity) { return velocity[axis]; });
    };
    const Vec3 travel(median(0), 0, median(2));
    frames.tip_velocities = velocities(frames.times, tips, cuts, travel);
    frames.hand_velocities = velocities(frames.times, hands, cuts, travel);
    return frames;
}

/// The log odds that a swing is a strike, but for what the whole clip says.
double swing_score(const Frames& frames, const Swing& swing) {
    double path = 1e-9;
    double rise = 0;
    for (int at = swing.first; at < swing.end; ++at) {
        const double seconds = frames.times[at + 1] - frames.times[at];
        path += frames.speed(at) * seconds;
        rise += frames.tip_velocities[at].y() * seconds;
    }
    const Vec3& from = frames.tips[swing.first];
    const Vec3& to = frames.tips[swing.end];
    const double outward = std::hypot(to.x(), to.z()) - std::hypot(from.x(), from.z());
    // A wind-up opens the clip, and a recovery comes to its last pose. A looped spin does both.
    const double opens = std::exp(-frames.times[swing.first] / 0.1);
    const double closes = std::exp(-distance(to, frames.tips.back()) / (0.15 * frames.size));
    return 4 * std::log(swing.effort) + (2.5 * outward - rise / 2) / path -
           5 * std::abs(opens - closes);
}

/// Grows each swing outward from its peak, the fastest first, and trims its slow ends.
std::vector<Swing> find_swings(const Frames& frames) {
    constexpr double valley = 0.55; // Of the peak. Below it, a rise or a turn is another swing.
    constexpr double slow = 0.15;
    const std::vector<Vec3>& velocity = frames.tip_velocities;
    const auto count = static_cast<int>(velocity.size());
    // Smoothed as a vector, so that it dips where the tip turns back, and not in a held frame.
    const std::vector<double> flow = tabulate(count, [&](int at) {
        return (velocity[std::max(at - 1, 0)] + 2 * velocity[at] +
                velocity[std::min(at + 1, count - 1)])
            .norm();
    });
    std::vector<int> peaks = tabulate(count, std::identity());
    std::ranges::stable_sort(peaks, std::greater(), [&](int at) { return narrow(flow[at]); });
    std::vector<bool> taken(count);
    std::vector<Swing> swings;
    for (const int peak : peaks) {
        if (taken[peak]) {
            continue;
        }
        const auto grow = [&](int step) {
            int edge = peak;
            for (int next = edge + step; next >= 0 && next < count && !taken[next]; next += step) {
                if (flow[edge] < valley * flow[peak] &&
                    (flow[next] > flow[edge] || dot(velocity[next], velocity[edge]) < 0)) {
                    break;
                }
                edge = next;
            }
            return edge;
        };
        Swing swing{grow(-1), grow(1) + 1};
        double fastest = 0;
        for (int at = swing.first; at < swing.end; ++at) {
            taken[at] = true;
            fastest = std::max(fastest, frames.speed(at));
            swing.effort =
                std::max(swing.effort,
                         (frames.speed(at) + frames.hand_velocities[at].norm()) / 2 / frames.size);
        }
        while (frames.speed(swing.first) < slow * fastest) {
            ++swing.first;
        }
        while (frames.speed(swing.end - 1) < slow * fastest) {
            --swing.end;
        }
        constexpr double least_effort = 0.5; // An idle's sway stays under it.
        if (swing.effort > least_effort) {
            swing.score = swing_score(frames, swing);
            swings.push_back(swing);
        }
    }
    std::ranges::sort(swings, {}, &Swing::first);
    return swings;
}

/// The rest of a swing's odds: a jump or a fall moves the hips, and most attacks end as they began.
double clip_score(const Frames& frames) {
    const auto heights =
        std::ranges::minmax(frames.hips, {}, [](const Vec3& at) { return at.y(); });
    const double change = distance(frames.tips.front(), frames.tips.back());
    return -4.5 - (6 * (heights.max.y() - heights.min.y()) + 4 * std::min(change, frames.size)) /
                      frames.size;
}

/// The axis about which a swing goes round the hips.
Vec3 swing_axis(const Frames& frames, const Swing& swing) {
    Vec3 sum = Vec3::Zero();
    for (int at = swing.first; at < swing.end; ++at) {
        sum += frames.tips[at].cross(frames.tips[at + 1]);
    }
    return sum.normalized();
}

/// Swings that touch are one window if they go round the same way. Otherwise a frame parts them.
std::vector<Span> to_windows(const Frames& frames, std::vector<Swing> swings) {
    constexpr double same_way = 0.7; // The cosine of 45 degrees.
    const auto must_part = [&](const Swing& swing, const Swing& next) {
        return next.first == swing.end && swing.first + 1 < swing.end &&
               next.first + 1 < next.end &&
               dot(swing_axis(frames, swing), swing_axis(frames, next)) < same_way;
    };
    std::vector<Span> windows;
    for (std::size_t index = 0; index < swings.size(); ++index) {
        Swing& swing = swings[index];
        if (index + 1 < swings.size() && must_part(swing, swings[index + 1])) {
            if (frames.speed(swing.end - 1) < frames.speed(swing.end)) {
                --swing.end;
            } else {
                ++swings[index + 1].first;
            }
        }
        constexpr double rounding = 0.01; // Milliseconds; 0.2 s must not become 0.201.
        windows.push_back({std::floor(frames.times[swing.first] * 1000 + rounding) / 1000,
                           std::ceil(frames.times[swing.end] * 1000 - rounding) / 1000});
    }
    return merge_spans(std::move(windows));
}

struct Evidence {
    double odds = 0;
    const char* globs = ""; ///< Each matches one word.
};

/// The first that matches decides, so "Attack_Idle" is no attack, and "Jump_Attack" is one.
constexpr std::array<Evidence, 4> vocabulary{
    {{-7, "*idle* *death* die dies dying dead *react* hurt* damage* attacked punched kicked"},
     {4, "*attack* atk* atack* ataque* attaque* angriff* *slash* *slice* *punch* *kick* *swipe* "
         "*thrust* *strike* *smash* *uppercut* stab stabb* chop chopping cut cuts swing* slam* jab "
         "hook bite* biting claw* cleave* bash* headbutt* sting lunge* combo* whirlwind"},
     {-7, "*walk* run runn* *jog* *sprint* *strafe* move* moving turn* sneak* crouch* crawl* "
          "climb* swim* fly* hover* glid* gallop* trot* canter* *jump* hop fall* land* roll* "
          "dodg* evad* slid* flip* *backflip* hit hits *gethit* *impact* *knock* stun* stagger* "
          "flinch* dizzy defeat* block* parry* defen* guard* sit sitt* sitdown stand* getup "
          "kneel* lie lying lay* sleep* rest wake* awake* spawn* reviv* resurrect* danc* cheer* "
          "victory win taunt* emote* wave waving talk* yes no clap* greet* salut* roar* howl* "
          "bark* scream* eat* drink* pick* interact* use push* pull* carry* hold* open* driv* "
          "equip* unequip* draw sheath* unsheath* *reload* aim* *shoot* shot fire firing throw* "
          "cast* spell* summon* heal* pose tpose"},
     {2, "melee* sword* axe spear* spin spinning heavy light skill* special* finisher*"}}};

/// In lower case. "Sword1HSlash_02" has "sword", "h" and "slash".
std::vector<std::string> words_of(std::string_view name) {
    const auto is_upper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
    const auto is_lower = [&](std::size_t at) {
        return at < name.size() && name[at] >= 'a' && name[at] <= 'z';
    };
    std::vector<std::string> words(1);
    for (std::size_t at = 0; at < name.size(); ++at) {
        if (!is_lower(at) && (!is_upper(name[at]) || is_lower(at - 1) || is_lower(at + 1))) {
            words.emplace_back();
        }
        if (is_lower(at) || is_upper(name[at])) {
            words.back() += lower_case(name.substr(at, 1));
        }
    }
    return words;
}

double name_odds(const std::string& name) {
    const std::vector<std::string> words = words_of(name);
    for (const Evidence& evidence : vocabulary) {
        for (const std::string_view glob : split(evidence.globs, ' ')) {
            if (std::ranges::any_of(words, [&](auto& word) { return matches_glob(glob, word); })) {
                return evidence.odds;
            }
        }
    }
    return 0;
}

struct Advance {
    Span span;
    double speed = 0; ///< Of the tip, along the blade.
};

/// Around the fastest advance, as far as the tip keeps a tenth of that speed.
Span forward_span(const std::vector<Advance>& advances) {
    const auto fastest = std::ranges::max_element(advances, {}, &Advance::speed);
    const auto is_slow = [&](const Advance& advance) {
        return advance.speed < fastest->speed / 10;
    };
    const auto first =
        std::find_if(std::make_reverse_iterator(fastest), advances.rend(), is_slow).base();
    return {first->span.from, std::prev(std::find_if(fastest, advances.end(), is_slow))->span.to};
}

} // namespace

FoundStrikes find_strikes(const Rig& rig, const Clip& clip, const TrailSetup& setup,
                          const std::vector<Span>& cuts, bool is_meant) {
    const BladeMotion blade = make_blade_motion(rig, clip, setup, no_node);
    const Frames frames = sample_frames(rig, clip, blade, with_false_starts(blade, cuts));
    std::vector<Swing> swings = find_swings(frames);
    const auto& speeds = frames.tip_velocities;
    const auto fastest = std::ranges::max_element(
        speeds, {}, [](const Vec3& velocity) { return narrow(velocity.norm()); });
    FoundStrikes found{
        {}, !swings.empty(), fastest->norm(), frames.times[fastest - speeds.begin()]};
    const double shared = clip_score(frames);
    for (const Expectation& part : setup.expectations) {
        const auto middle = [&](const Swing& swing) {
            return frames.times[(swing.first + swing.end) / 2];
        };
        const std::span own(std::ranges::lower_bound(swings, part.span.from, {}, middle),
                            std::ranges::upper_bound(swings, part.span.to, {}, middle));
        const double best = own.empty() ? 0 : std::ranges::max(own, {}, &Swing::score).score;
        // A step adds only its best, since a fade can weaken that to the pace of a wind-up.
        const bool is_whole = &part == setup.expectations.data();
        constexpr double weakest_hit = 2.5; // Below the best: about half its speed.
        if ((is_whole && is_meant) || best + shared + part.prior > 0) {
            for (Swing& swing : own) {
                swing.strikes |= swing.score >= best - (is_whole ? weakest_hit : 0);
            }
        }
    }
    found.windows = to_windows(frames, filtered(std::move(swings), &Swing::strikes));
    return found;
}

double attack_prior(std::span<const std::string> names) {
    std::vector<double> odds = mapped(names, name_odds);
    odds.push_back(0);
    const auto range = std::ranges::minmax(odds);
    return range.max > 0 ? range.max
                         : range.min; // An attack that is mixed with a run is still one.
}

Strike describe_strike(Span window, const std::vector<Stroke>& strokes) {
    Strike strike{window};
    // Weighed by the square of speed, a strike outweighs the wind-up and the way back.
    double travel = 0;
    double ahead = 0;
    std::vector<Advance> advances;
    const auto first = std::ranges::partition_point(
        strokes, [&](const Stroke& stroke) { return stroke.span.to <= window.from; });
    for (auto stroke = first; stroke != strokes.end() && stroke->span.from < window.to; ++stroke) {
        const BladePath& path = stroke->truth;
        for (std::size_t index = 1; index < path.size(); ++index) {
            const Span span{path[index - 1].time, path[index].time};
            const double time = mix(span.from, span.to, 0.5);
            if (!window.contains(time)) {
                continue;
            }
            const Vec3 step = path[index].value.tip - path[index - 1].value.tip;
            const double moved = step.norm();
            strike.length += moved;
            // Probes closer than this have closed in on a jump, which has no speed.
            const double speed = span.length() > step_margin ? moved / span.length() : 0;
            const Blade blade = mix(path[index - 1].value, path[index].value, 0.5);
            travel += speed * speed * moved;
            const double advance =
                dot(step, blade.tip - blade.base) / std::max(length_of(blade), 1e-9);
            ahead += speed * speed * advance;
            advances.push_back({span, speed > 0 ? advance / span.length() : 0});
            // Among equal speeds, rounding must not choose.
            if (advances.size() == 1 || speed > strike.peak.speed * (1 + 1e-7)) {
                strike.peak = {time, speed, blade.tip, step.normalized()};
            }
        }
    }
    constexpr double thrust_cosine = 0.75; // Stabs are above 0.9, and cuts below 0.3.
    if (ahead > thrust_cosine * travel) {
        strike.thrust = forward_span(advances);
    }
    return strike;
}

} // namespace trailbake
