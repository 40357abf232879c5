#pragma once

#include "trailbake/anim/prepare.h"
#include "trailbake/bake/job.h"
#include "trailbake/import/scene.h"
#include "trailbake/rope/rigging.h"
#include "trailbake/trail/setup.h"

namespace trailbake {

/// A job as it applies to one clip: in seconds, with nodes and clips in place of their names.
struct Resolved {
    Job job; ///< With its times in seconds and its curves read, as the metadata has it.
    Edits edits;
    int space = no_node;
    TrailSetup trail;
    rope::Rigging rigging;
    std::vector<int> sample_bones;
    std::vector<double> sample_times;
};

/// The only place where frames and events become seconds and names become nodes. Errors name the
/// option, but for a MissingEvent.
Resolved resolve(const Job& given, const Scene& scene, const Clip& clip);

/// Puts the bone, base and tip in place of a job's --blade or --weapon, which no clip changes and
/// which take a while to measure. Returns them as flags.
std::string resolve_blade(BladeOptions& blade, const Scene& scene);

/// The same for the capsules of --collide body.
std::string resolve_body(HangOptions& hang, const Scene& scene);

/// From the world of a weapon's file to its bone, in true metres.
Affine socket_matrix(const WeaponOptions& weapon);

double in_seconds(const Time& time, const Clip& clip);

} // namespace trailbake
