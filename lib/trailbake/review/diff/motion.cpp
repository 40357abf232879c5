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
bool bound_alike(const Primitive& first, const Primitive& second) {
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
Both<std::vector<bool>> seen_vertices(const PosedPair& posed) {
    Both<std::vector<bool>> seen;
    for (std::size_t side = 0; side < 2; ++side) {
        std::vector<bool>& own = seen[side];
        own.resize(posed.positions[side].size());
        for_visible_triangles(*posed.meshes[side], posed.positions[side], [&](const auto& corners) {
            own[corners[0]] = own[corners[1]] = own[corners[2]] = true;
        });
    }
    return seen;
}

bool is_seen(const std::vector<bool>& seen, const Spot& spot) {
    return seen[spot.vertices[0]] && seen[spot.vertices[1]] && seen[spot.vertices[2]];
}

/// From `point` to the triangles that come before and after a spot's own, which in a strip are
/// the rows around it. It stops at the first that is within `enough`.
double distance_around(const Vec3& point, const Mesh& mesh, const std::vector<Vec3>& positions,
                       std::size_t triangle, double enough) {
    constexpr std::size_t reach = 256; // Passes the four joints over which a window's edge closes.
    double nearest = std::numeric_limits<double>::infinity();
    for (std::size_t step = 0; step <= 2 * reach && nearest > enough; ++step) {
        // Below 0 this wraps round, and is out of range too.
        const std::size_t other = step % 2 == 0 ? triangle + step / 2 : triangle - step / 2 - 1;
        if (other < mesh.indices.size() / 3) {
            const std::uint32_t* corners = &mesh.indices[3 * other];
            nearest = std::min(nearest,
                               distance_to_triangle(point, positions[corners[0]],
                                                    positions[corners[1]], positions[corners[2]]));
        }
    }
    return nearest;
}

double match_gap(const PosedPair& posed, const Match& match) {
    return distance(value_at(posed.positions[0], match[0]), value_at(posed.positions[1], match[1]));
}

/// How far apart a match looks while it plays, exact only if that is more than `enough`.
/// Two meshes of a fast swing can draw one shape with their rows centimetres apart along it, so a
/// vertex of one is measured to the surface of the other.
double playing_gap(const PosedPair& posed, const Both<std::vector<bool>>& seen, const Match& match,
                   double enough) {
    for (std::size_t side = 0; side < 2; ++side) {
        const std::optional<std::size_t> triangle = match[1 - side].triangle;
        if (!triangle) {
            continue;
        }
        if (!is_seen(seen[side], match[side])) {
            return 0;
        }
        return distance_around(value_at(posed.positions[side], match[side]),
                               *posed.meshes[1 - side], posed.positions[1 - side], *triangle,
                               enough);
    }
    return is_seen(seen[0], match[0]) || is_seen(seen[1], match[1]) ? match_gap(posed, match) : 0;
}

/// The match that is furthest apart in this pose, if any is further than `furthest`, which it
/// raises.
const Match* furthest_match(const PosedPair& posed, const std::vector<Match>& matches,
                            bool animated, double& furthest) {
    const Match* found = nullptr;
    Both<std::vector<bool>> seen; // Most poses never need it.
    for (const Match& match : matches) {
        double gap = match_gap(posed, match);
        if (animated && gap > furthest) {
            if (seen[0].empty()) {
                seen = seen_vertices(posed);
            }
            gap = playing_gap(posed, seen, match, furthest);
        }
        if (gap > furthest) {
            furthest = gap;
            found = &match;
        }
    }
    return found;
}

} // namespace

PlayedPair play_pair(const Both<const PlayedFile*>& files, const Both<const Primitive*>& parts,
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

double typical_gap(const PosedPair& posed, const std::vector<Match>& matches) {
    const Both<std::vector<bool>> seen = seen_vertices(posed);
    std::vector<double> gaps{0};
    for (const Match& match : matches) {
        if (is_seen(seen[0], match[0]) && is_seen(seen[1], match[1])) {
            gaps.push_back(match_gap(posed, match));
        }
    }
    std::sort(gaps.begin(), gaps.end());
    return gaps[gaps.size() / 2];
}

double visible_width(const PosedPair& posed) {
    return std::max(visible_area(*posed.meshes[0], posed.positions[0]),
                    visible_area(*posed.meshes[1], posed.positions[1])) /
           pair_size(posed);
}

Change largest_move(const PlayedPair& pair, const std::vector<Match>& matches, double hairline) {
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
            const PosedPair posed = pose_pair(pair, deformations);
            double gap = furthest;
            const Match* match = furthest_match(posed, matches, playing.animated, gap);
            if (match == nullptr || visible_width(posed) < hairline) {
                continue;
            }
            furthest = gap;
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
