#pragma once

#include "trailbake/review/diff/change.h"
#include "trailbake/review/diff/match.h"
#include "trailbake/review/played.h"

namespace trailbake {

/// A clip that both files have; or, with no indices, their rest poses.
struct ClipPair {
    std::string name;
    Both<ClipIndex> indices;
};

/// One part of each file, ready to play in each clip. Both have triangles.
struct PlayedPair {
    struct Playing {
        std::string clip;
        Both<Player> players;
        bool animated = false;     ///< Or else at rest.
        std::vector<double> times; ///< The keys of both, and times between them.
    };

    Both<const Primitive*> parts{};
    std::vector<Playing> clips;
};

PlayedPair play_pair(const Both<const PlayedFile*>& files, const Both<const Primitive*>& parts,
                     const std::vector<ClipPair>& clips);

/// A time at which both parts are about at their largest, and so easiest to match.
PosedPair clearest_pose(const PlayedPair& pair);

/// The median distance within the matches that can be seen.
double typical_gap(const PosedPair& posed, const std::vector<Match>& matches);

/// Of the wider of the two parts: the area that can be seen, over its length.
double visible_width(const PosedPair& posed);

/// The largest distance within any match at any time. Where both parts hide a spot, it does not
/// matter where they hide it; nor does a pose in which both are narrower than `hairline`.
Change largest_move(const PlayedPair& pair, const std::vector<Match>& matches, double hairline);

} // namespace trailbake
