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

/// Puts capsules in place of --collide body. Returns them as flags.
std::string resolve_body(HangOptions& hang, const Scene& scene);

double in_seconds(const Time& time, const Clip& clip);

} // namespace trailbake
