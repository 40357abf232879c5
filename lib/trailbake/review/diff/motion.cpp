#include "trailbake/review/diff/motion.h"

#include "trailbake/core/time.h"

namespace trailbake {
namespace {

/// Encoders write a jump as two keys this close or closer. No frame lands between them, so no
/// probe does: two files may cross the gap differently and still play alike.
constexpr double jump_gap = 2.5 * step_margin;

std::vector<double> probe_times(const Both<Player>& players) {
    std::vector<double> keys = players[0].keys;
    keys.insert(keys.end(), players[1].keys.begin(), players[1].keys.end());
    sort_times(keys);
    std::vector<double> times;
    for (std::size_t key = 0; key < keys.size(); ++key) {
        const bool is_last = key + 1 == keys.size();
        const double interval = is_last ? 0 : keys[key + 1] - keys[key];
        const bool jump_before = key > 0 && keys[key] - keys[key - 1] < jump_gap;
        const bool jump_after = !is_last && interval < jump_gap;
        if (!jump_before || !jump_after) {
            times.push_back(keys[key] + (jump_before ? step_margin : 0) -
                            (jump_after ? step_margin : 0));
        }
        if (interval >= jump_gap) {
            // Arcs and chords part most in the middle, and a long cubic span may part anywhere.
            constexpr double longest_half = 0.05;
            const int pieces = interval > 2 * longest_half ? 8 : 2;
            for (int piece = 1; piece < pieces; ++piece) {
                times.push_back(keys[key] + interval * piece / pieces);
            }
        }
    }
    return times;
}

Both<Deformation> deformations_at(const PlayedPair::Playing& playing, double time) {
    return {playing.players[0].at(time), playing.players[1].at(time)};
}

PosedPair pose_pair(const PlayedPair& pair, const Both<Deformation>& deformations) {
    return {{&pair.parts[0]->mesh, &pair.parts[1]->mesh},
            {played_positions(*pair.parts[0], deformations[0]),
             played_positions(*pair.parts[1], deformations[1])}};
}

/// Whether equal deformations give equal positions, vertex for vertex.
bool bound_alike(const Part& first, const Part& second) {
    const auto same_influences = [](const auto& left, const auto& right) {
        return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                          [](const Influence& one, const Influence& other) {
                              return one.joints == other.joints && one.weights == other.weights;
                          });
    };
    return first.mesh.positions == second.mesh.positions &&
           first.mesh.indices == second.mesh.indices &&
           first.position_targets == second.position_targets &&
           std::equal(first.influences.begin(), first.influences.end(), second.influences.begin(),
                      second.influences.end(), same_influences);
}

bool deformed_alike(const Deformation& first, const Deformation& second) {
    return first.weights == second.weights &&
           std::equal(first.matrices.begin(), first.matrices.end(), second.matrices.begin(),
                      second.matrices.end(), [](const Affine& left, const Affine& right) {
                          return left.matrix() == right.matrix();
                      });
}

/// For each vertex, whether a triangle that can be seen uses it.
std::vector<bool> seen_vertices(const Mesh& mesh, const std::vector<Vec3>& positions) {
    std::vector<bool> seen(positions.size());
    for_visible_triangles(mesh, positions, [&](const auto& corners) {
        seen[corners[0]] = seen[corners[1]] = seen[corners[2]] = true;
    });
    return seen;
}

bool is_seen(const std::vector<bool>& seen, const Spot& spot) {
    return seen[spot.vertices[0]] && seen[spot.vertices[1]] && seen[spot.vertices[2]];
}

/// The match that is furthest apart in this pose, if any that counts is further than `furthest`,
/// which it raises.
const Match* furthest_match(const PosedPair& posed, const std::vector<Match>& matches,
                            bool can_hide, double& furthest) {
    const Match* found = nullptr;
    Both<std::vector<bool>> seen; // Most poses never need it.
    for (const Match& match : matches) {
        const double gap = distance(value_at(posed.positions[0], match[0]),
                                    value_at(posed.positions[1], match[1]));
        if (gap <= furthest) {
            continue;
        }
        if (can_hide && seen[0].empty()) {
            seen = {seen_vertices(*posed.meshes[0], posed.positions[0]),
                    seen_vertices(*posed.meshes[1], posed.positions[1])};
        }
        if (!can_hide || is_seen(seen[0], match[0]) || is_seen(seen[1], match[1])) {
            furthest = gap;
            found = &match;
        }
    }
    return found;
}

} // namespace

PlayedPair play_pair(const Both<const PlayedFile*>& files, const Both<const Part*>& parts,
                     const std::vector<ClipPair>& clips) {
    PlayedPair pair{parts};
    pair.clips.reserve(clips.size());
    for (const ClipPair& clip : clips) {
        const Both<Player> players{make_player(*files[0], *parts[0], clip.indices[0]),
                                   make_player(*files[1], *parts[1], clip.indices[1])};
        pair.clips.push_back(
            {clip.name, players, clip.indices[0].has_value(), probe_times(players)});
    }
    return pair;
}

PosedPair clearest_pose(const PlayedPair& pair) {
    constexpr std::size_t tries_in_clip = 16;
    PosedPair clearest;
    double largest = -1;
    for (const PlayedPair::Playing& playing : pair.clips) {
        const std::size_t count = playing.times.size();
        for (std::size_t index = 0; index < count; index += 1 + count / tries_in_clip) {
            PosedPair posed = pose_pair(pair, deformations_at(playing, playing.times[index]));
            const double area = std::min(visible_area(*posed.meshes[0], posed.positions[0]),
                                         visible_area(*posed.meshes[1], posed.positions[1]));
            if (area > largest) {
                largest = area;
                clearest = std::move(posed);
            }
        }
    }
    return clearest;
}

Change largest_move(const PlayedPair& pair, const std::vector<Match>& matches) {
    const auto by_index = [](const Match& match) { return match[0].vertices == match[1].vertices; };
    const bool alike = bound_alike(*pair.parts[0], *pair.parts[1]) &&
                       std::all_of(matches.begin(), matches.end(), by_index);
    const std::vector<double>& births = pair.parts[0]->mesh.births;
    Change move{ChangeKind::position};
    double furthest = 0;
    for (const PlayedPair::Playing& playing : pair.clips) {
        for (const double time : playing.times) {
            const Both<Deformation> deformations = deformations_at(playing, time);
            if (alike && deformed_alike(deformations[0], deformations[1])) {
                continue;
            }
            const Match* match =
                furthest_match(pose_pair(pair, deformations), matches, playing.animated, furthest);
            if (match == nullptr) {
                continue;
            }
            move.clip = playing.clip;
            if (playing.animated) {
                move.time = std::max(time, 0.0);
            } else if (!births.empty()) {
                move.time = value_at(births, match->front());
            }
        }
    }
    move.distance = furthest;
    return move;
}

} // namespace trailbake
