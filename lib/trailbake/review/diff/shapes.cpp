// Where two meshes are: the furthest that what one shows is from the other, at any time.

#include "trailbake/core/context.h"
#include "trailbake/review/diff/compare.h"

namespace trailbake {
namespace {

/// The weights of the point of a triangle that is nearest to the origin.
Vec3 nearest_weights(const std::array<Vec3, 3>& corners) {
    const Vec3 normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
    const Vec3 areas(dot(normal, corners[1].cross(corners[2])),
                     dot(normal, corners[2].cross(corners[0])),
                     dot(normal, corners[0].cross(corners[1])));
    if (areas.minCoeff() > 0 && is_visible(corners, {0, 1, 2})) {
        return areas / areas.sum();
    }
    Vec3 weights = Vec3::UnitX();
    double nearest = std::numeric_limits<double>::infinity();
    for (int from = 0; from < 3; ++from) {
        const int to = (from + 1) % 3;
        const double fraction = nearest_fraction(Vec3::Zero(), corners[from], corners[to]);
        if (const double gap = mix(corners[from], corners[to], fraction).squaredNorm();
            gap < nearest) {
            nearest = gap;
            weights = Vec3::Unit(from) * (1 - fraction) + Vec3::Unit(to) * fraction;
        }
    }
    return weights;
}

/// Calls `visit(triangle, spot, gap)` for each triangle within `radius` until that returns true.
/// It may lower `radius` meanwhile.
template <class Visit>
bool search_outward(const PosedMesh& posed, const Vec3& point, const double& radius,
                    std::size_t start, const Visit& visit) {
    const auto box_gap = [&](std::size_t level, std::size_t node) {
        return node < posed.levels[level].size()
                   ? posed.levels[level][node].squaredExteriorDistance(point)
                   : std::numeric_limits<double>::quiet_NaN(); // Within no radius.
    };
    const auto descend = [&](const auto& self, std::size_t level, std::size_t node) -> bool {
        if (!(box_gap(level, node) <= radius * radius)) {
            return false;
        }
        if (level > 0) {
            const bool second = box_gap(level - 1, 2 * node + 1) < box_gap(level - 1, 2 * node);
            return self(self, level - 1, 2 * node + (second ? 1 : 0)) ||
                   self(self, level - 1, 2 * node + (second ? 0 : 1));
        }
        const Triangle& corners = posed.triangles[node];
        const Spot spot{corners, nearest_weights({posed.positions[corners[0]] - point,
                                                  posed.positions[corners[1]] - point,
                                                  posed.positions[corners[2]] - point})};
        const double gap = distance(value_at(posed.positions, spot), point);
        return gap <= radius && visit(node, spot, gap);
    };
    // On each level, the nodes [from, to) have been searched. The range widens until both ends are
    // even, so that it is a range of whole nodes on the level above.
    std::size_t from = start;
    std::size_t to = start;
    for (std::size_t level = 0; level < posed.levels.size(); ++level, from /= 2, to /= 2) {
        const std::size_t last = to | 1U;
        const std::size_t first = from == 0 ? 0 : (from - 1) / 2 * 2;
        while (to <= last || from > first) {
            if (descend(descend, level, to <= last ? to++ : --from)) {
                return true;
            }
        }
    }
    return false;
}

void set_pose(PosedMesh& posed, std::vector<Vec3> positions) {
    posed.positions = std::move(positions);
    for (std::size_t index = 0; index < posed.triangles.size(); ++index) {
        const Triangle& corners = posed.triangles[index];
        posed.levels[0][index] = Box(posed.positions[corners[0]])
                                     .extend(posed.positions[corners[1]])
                                     .extend(posed.positions[corners[2]]);
    }
    for (std::size_t level = 1; level < posed.levels.size(); ++level) {
        const std::vector<Box>& below = posed.levels[level - 1];
        for (std::size_t node = 0; node < below.size(); node += 2) {
            posed.levels[level][node / 2] =
                below[node].merged(below[std::min(node + 1, below.size() - 1)]);
        }
    }
}

/// The keys of both, and times between them. Encoders write a jump as two close keys. No frame
/// lands between those, so no probe does: two files may cross the gap differently and play alike.
std::vector<double> probe_times(const Both<Player>& players) {
    constexpr double jump_gap = 2.5 * step_margin;
    std::vector<double> keys = players[0].keys;
    merge_times(keys, players[1].keys);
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
        // Arcs and chords part most in the middle, and a long cubic span may part anywhere.
        constexpr double long_span = 0.1; // Seconds.
        const int pieces = interval > long_span ? 8 : 2;
        for (int piece = 1; piece < pieces && interval >= jump_gap; ++piece) {
            times.push_back(keys[key] + interval * piece / pieces);
        }
    }
    return times;
}

/// Two meshes as they play.
struct MeshPair {
    Both<PosedMesh> posed;
    bool twins = false;  ///< Whether vertices of the same index correspond.
    bool alike = false;  ///< Whether equal deformations give equal positions, vertex for vertex.
    double hairline = 0; ///< A pose in which both meshes are narrower does not count.
};

/// Raises `move` to the furthest that a shown spot is from the other mesh. Returns whether it did.
bool raise_move(Change& move, MeshPair& pair) {
    const double before = *move.distance;
    for (std::size_t side = 0; side < 2; ++side) {
        PosedMesh& own = pair.posed[side];
        const PosedMesh& other = pair.posed[1 - side];
        const std::vector<Spot> spots = shown_spots(own);
        // `distance_to` stops early for a spot that is nearer than the largest move so far. Coarse
        // passes raise that move first, so few spots of the last pass need a whole search.
        for (const std::size_t stride : {4096, 64, 1}) {
            std::size_t hint = 0;
            for (std::size_t index = 0; index < spots.size(); index += stride) {
                const Spot& spot = spots[index];
                const Vec3 point = value_at(own.positions, spot);
                hint = own.hints[spot.corners[0]].value_or(hint);
                const double gap = pair.twins ? distance(point, value_at(other.positions, spot))
                                              : distance_to(other, point, *move.distance, hint);
                own.hints[spot.corners[0]] = hint;
                if (gap > *move.distance) {
                    move.distance = gap;
                    move.time = own.mesh->births.empty()
                                    ? std::nullopt
                                    : std::optional(value_at(own.mesh->births, spot));
                }
            }
        }
    }
    return *move.distance > before;
}

/// Marks the last twentieth of a tail, if the texture has all but faded out there. Each mesh of a
/// fast swing ends in its own place, and nobody sees it.
void mark_faint_tail(PosedMesh& posed, const Surface& surface) {
    constexpr double tail_u = 0.95;
    constexpr double faint_alpha = 0.1;
    const std::vector<Vec2>& uvs = posed.mesh->uvs;
    const auto faded = [&](double v) {
        return texture_color(surface, {tail_u, v}).w() < faint_alpha;
    };
    if (surface.alpha_mode == AlphaMode::blend && faded(0) && faded(0.5) && faded(1)) {
        for (std::size_t vertex = 0; vertex < uvs.size(); ++vertex) {
            posed.faint[vertex] = uvs[vertex].x() > tail_u && uvs[vertex].x() <= 1;
        }
    }
}

bool bound_alike(const Primitive& first, const Primitive& second) {
    const auto same_set = [](const auto& left, const auto& right) {
        return std::ranges::equal(left, right, [](const Influence& one, const Influence& other) {
            return one.joints == other.joints && one.weights == other.weights;
        });
    };
    return first.mesh.positions == second.mesh.positions &&
           first.mesh.indices == second.mesh.indices &&
           first.position_targets == second.position_targets &&
           std::ranges::equal(first.influences, second.influences, same_set);
}

bool same_matrices(const std::vector<Affine>& first, const std::vector<Affine>& second) {
    return std::ranges::equal(first, second, [](const Affine& one, const Affine& other) {
        return one.matrix() == other.matrix();
    });
}

/// One clip of a pair of parts.
struct Playing {
    Both<Player> players;
    std::vector<double> times = probe_times(players);

    Both<Deformation> at(double time) const { return {players[0].at(time), players[1].at(time)}; }
};

Both<std::vector<Vec3>> positions_at(const Playing& playing, const Both<Deformation>& poses) {
    return {played_positions(*playing.players[0].part, poses[0]),
            played_positions(*playing.players[1].part, poses[1])};
}

void pose_pair(MeshPair& pair, Both<std::vector<Vec3>> positions) {
    set_pose(pair.posed[0], std::move(positions[0]));
    set_pose(pair.posed[1], std::move(positions[1]));
}

/// Poses the pair where both are about at their largest.
void pose_clearest(MeshPair& pair, const std::vector<Playing>& clips) {
    constexpr std::size_t tries_in_clip = 16;
    std::pair<const Playing*, double> clearest{&clips.front(), 0};
    double largest = -1;
    for (const Playing& playing : clips) {
        const std::size_t count = playing.times.size();
        for (std::size_t index = 0; index < count; index += 1 + count / tries_in_clip) {
            const auto positions = positions_at(playing, playing.at(playing.times[index]));
            const double area = std::min(visible_area(*pair.posed[0].mesh, positions[0]),
                                         visible_area(*pair.posed[1].mesh, positions[1]));
            if (area > largest) {
                largest = area;
                clearest = {&playing, playing.times[index]};
            }
        }
    }
    const auto& [playing, time] = clearest;
    pose_pair(pair, positions_at(*playing, playing->at(time)));
}

Change furthest_move(MeshPair pair, const Playing& playing) {
    Change move{.distance = 0};
    for (const double time : playing.times) {
        const Both<Deformation> poses = playing.at(time);
        if (pair.alike && poses[0].weights == poses[1].weights &&
            same_matrices(poses[0].matrices, poses[1].matrices)) {
            continue;
        }
        Both<std::vector<Vec3>> positions = positions_at(playing, poses);
        const auto is_near = [&](const Vec3& first, const Vec3& second) {
            return distance(first, second) <= *move.distance;
        };
        const auto is_hidden = [&](std::size_t side) {
            const auto shows = std::bind_front(is_visible, std::span(positions[side]));
            return pair.posed[side].playing &&
                   std::ranges::none_of(pair.posed[side].triangles, shows);
        };
        if ((pair.twins && std::ranges::equal(positions[0], positions[1], is_near)) ||
            (is_hidden(0) && is_hidden(1))) {
            continue;
        }
        pose_pair(pair, std::move(positions));
        Change raised = move;
        if (raise_move(raised, pair) && (pair.twins || shown_width(pair.posed) >= pair.hairline)) {
            move.distance = raised.distance;
            move.time = pair.posed[0].playing ? std::max(time, 0.0) : raised.time;
        }
    }
    return move;
}

} // namespace

PosedMesh make_posed_mesh(const Mesh& mesh) {
    PosedMesh posed{&mesh};
    for_triangles(mesh, [&](const Triangle& corners) { posed.triangles.push_back(corners); });
    std::ranges::sort(posed.triangles);
    for (std::size_t count = posed.triangles.size(); count > 0;
         count = count == 1 ? 0 : (count + 1) / 2) {
        posed.levels.emplace_back(count);
    }
    posed.faint.resize(mesh.positions.size());
    posed.hints.resize(mesh.positions.size());
    set_pose(posed, mesh.positions);
    return posed;
}

std::vector<Spot> shown_spots(const PosedMesh& posed) {
    std::vector<Spot> spots;
    std::vector<bool> listed = posed.faint;
    for (const Triangle& corners : posed.triangles) {
        if (posed.playing && !is_visible(posed.positions, corners)) {
            continue;
        }
        for (std::size_t first = 0; first < 3; ++first) {
            if (!listed[corners[first]]) {
                listed[corners[first]] = true;
                spots.push_back(
                    {{corners[first], corners[(first + 1) % 3], corners[(first + 2) % 3]}});
            }
        }
        if (posed.centres) {
            spots.push_back({corners, Vec3::Constant(1.0 / 3)});
        }
    }
    return spots;
}

double distance_to(const PosedMesh& posed, const Vec3& point, double enough, std::size_t& hint) {
    double nearest = std::numeric_limits<double>::infinity();
    search_outward(posed, point, nearest, hint, [&](std::size_t triangle, const Spot&, double gap) {
        nearest = gap;
        hint = triangle;
        return gap <= enough;
    });
    return nearest;
}

bool any_within(const PosedMesh& posed, const Vec3& point, double radius, std::size_t& hint,
                const std::function<bool(const Spot&)>& accept) {
    const auto visit = [&](std::size_t triangle, const Spot& spot, double) {
        const bool accepted = accept(spot);
        hint = accepted ? triangle : hint;
        return accepted;
    };
    return search_outward(posed, point, radius, hint, visit);
}

double shown_width(const Both<PosedMesh>& posed) {
    const auto size = [](const PosedMesh& one) { return one.levels.back()[0].diagonal().norm(); };
    const double area = std::max(visible_area(*posed[0].mesh, posed[0].positions),
                                 visible_area(*posed[1].mesh, posed[1].positions));
    return area > 0 ? area / std::max(size(posed[0]), size(posed[1])) : 0;
}

double distance_apart(const Both<Mesh>& meshes) {
    MeshPair pair{{make_posed_mesh(meshes[0]), make_posed_mesh(meshes[1])}};
    Change move{.distance = 0};
    raise_move(move, pair);
    return *move.distance;
}

std::vector<Change> compare_parts(const FilePair& files, const Both<const Primitive*>& parts,
                                  const std::vector<ClipPair>& clips, double tolerance) {
    const bool alike = bound_alike(*parts[0], *parts[1]);
    const bool is_same_prop = alike && !parts[0]->effect && parts[0]->position_targets.empty() &&
                              parts[0]->joints == parts[1]->joints &&
                              same_matrices(parts[0]->inverse_binds, parts[1]->inverse_binds);
    const auto may_differ = [&](const ClipPair& clip) {
        return !is_same_prop || !clip.same_character;
    };
    const std::vector<ClipPair> played = filtered(clips, may_differ);
    const std::vector<Playing> playings = mapped_in_parallel(played, [&](const ClipPair& clip) {
        return Playing{{make_player(*files[0], *parts[0], clip.indices[0]),
                        make_player(*files[1], *parts[1], clip.indices[1])}};
    });
    const Mesh& first = parts[0]->mesh;
    const Mesh& second = parts[1]->mesh;
    if (playings.empty()) {
        return compare_vertices(first, second);
    }
    const bool twins = first.indices == second.indices &&
                       parts[0]->influences.empty() == parts[1]->influences.empty() &&
                       (first.uvs == second.uvs || first.positions == second.positions);
    MeshPair pair{{make_posed_mesh(first), make_posed_mesh(second)}, twins, alike};
    const bool animated = clips.front().indices[0].has_value(); // Then all the clips are.
    pair.posed[0].playing = pair.posed[1].playing = animated;
    std::vector<Change> others;
    if (twins) {
        others = compare_vertices(first, second);
    } else {
        // Only the centres of triangles show a hole between vertices that both meshes have. But two
        // meshes of a twisted sweep, or of anything that bends, rightly differ at their centres.
        pair.posed[0].centres = pair.posed[1].centres = first.positions == second.positions
                                                            ? first.indices != second.indices
                                                            : first.births.empty() && !animated;
        for (std::size_t side = 0; side < 2 && animated; ++side) {
            mark_faint_tail(pair.posed[side], parts[side]->surface);
        }
        pose_clearest(pair, playings);
        others = compare_spots(pair.posed, tolerance, !parts[0]->surface.double_sided);
        // A trail opens from a line and closes to one, each mesh in its own way, so such poses are
        // skipped. A thin rope must not be, so the limit is also a share of the mesh's full width.
        constexpr double hairline_share = 0.02;
        pair.hairline = std::min(tolerance, shown_width(pair.posed) * hairline_share);
    }
    std::vector<Change> found(played.size());
    in_parallel(found.size(), [&](std::size_t clip) {
        found[clip] = furthest_move(pair, playings[clip]);
        found[clip].clip = played[clip].name;
    });
    // Spots that lack partners only because they moved are no further change.
    if (twins ||
        largest_of(found, [](const Change& move) { return *move.distance; }) <= tolerance) {
        append(found, others);
    }
    return found;
}

} // namespace trailbake
