#pragma once

#include "trailbake/anim/prepare.h"
#include "trailbake/bake/job.h"
#include "trailbake/core/error.h"
#include "trailbake/core/time.h"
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
};

/// The only place where frames and events become seconds and names become nodes. Errors name the
/// option, but for a MissingEvent.
Resolved resolve(const Job& given, const Scene& scene, const Clip& clip);

/// Puts capsules in place of --collide body. Returns them as flags.
std::string resolve_body(HangOptions& hang, const Scene& scene);

double in_seconds(const Time& time, const Clip& clip);

/// One clip of a bake, after all edits.
struct Performed {
    Resolved options;
    Clip clip;
    std::optional<Clip> unkeyed; ///< As it was, if it had to be keyed on frames.
    BlendReport blend;
    std::vector<std::string> sources; ///< The chosen clip, then any that are mixed with it.
    const Clip* chosen = nullptr;     ///< As its file has it.
};

/// What goes into a kind: the motions of one effect.
struct Performance {
    const Rig& rig;
    Resolved common; ///< For the first clip, without a recipe's overrides.
    std::vector<Performed> clips;
};

/// Which clips make one effect, and with what options.
struct Casting {
    std::vector<const Clip*> clips;       ///< Of the scene.
    std::map<const Clip*, Job> clip_jobs; ///< Where a recipe times them differently.
    std::vector<std::string> chosen_by;   ///< The names and globs that the user gave for the clips.
    bool in_pack = false;
};

/// The clip of a projectile that has none: it loops at rest, and its trail streams behind it.
const Clip& flight_clip();

/// Resolves the job once for each clip, and makes its edits. A clip that a glob chose, and that
/// lacks an event which the job names, is left out with a note.
Performance perform(const Job& job, const Casting& casting, const Scene& scene);

/// The clip lacks an event that an option names. A glob passes over such a clip.
struct MissingEvent : Error {
    MissingEvent(const std::string& message, std::string event)
        : Error(message), name(std::move(event)) {}

    std::string name;
};

/// Gives the events that a clip of a file is to carry through the edits.
using MarkClip = std::function<std::vector<Event>(const Clip&)>;

/// The clip whose events an option's times count from.
struct EventSource {
    const Clip& chosen; ///< As its file has it.
    /// That clip as it is played, after the edits that come before the option. Without this, the
    /// option counts in the chosen clip's own time.
    std::function<Clip(const MarkClip&)> played = nullptr;
};

/// Each span from `from` to the next `to`, where at least one is an event and the other may be in
/// seconds. Two events are paired in each clip of a file, and those spans are then edited. With one
/// event at both ends, that event's own spans; a moment is a span of no length. Throws MissingEvent
/// if there is none.
std::vector<Span> event_spans(const EventSource& source, const Time& from, const Time& to);

} // namespace trailbake
