#pragma once

#include "trailbake/bake/options/option.h"

#include <initializer_list>

// Each family of options has one file, with its definitions and the rules between them.

namespace trailbake {

/// Which options the user gave, and the rules that are asked of them.
struct Given {
    const Settings& settings;

    bool has(const std::string& name) const { return settings.contains(name); }

    /// Throws if any of `names` is given though it cannot take effect. `remedy` completes the
    /// sentence "--name has no effect ...".
    void only_if(bool applies, std::initializer_list<const char*> names,
                 std::string_view remedy) const;

    /// Throws if more than one of `names` is given.
    void one_of(std::initializer_list<const char*> names) const;
};

void add_input_options(std::vector<Option>& options);
void require_input(const Given& given);
void add_motion_options(std::vector<Option>& options);

/// These are among the motion options, and make_job checks them for every command.
void add_blend_options(std::vector<Option>& options);
void finish_blend(Job& job, const Given& given);

void add_smoothing_options(std::vector<Option>& options);
/// `has_spline` is false where sampling adapts and nothing is joined by a spline.
void check_smoothing(const Job& job, const Given& given, bool has_spline);

void add_playback_options(std::vector<Option>& options);
/// Also settles the form for JSON output, which is `json_form`.
void finish_playback(Job& job, const Given& given, Playback json_form);

void add_sample_options(std::vector<Option>& options);
void finish_sample(Job& job, const Given& given);

void add_trail_options(std::vector<Option>& options);
void finish_trail(Job& job, const Given& given);

void add_rope_options(std::vector<Option>& options);
void finish_rope(Job& job, const Given& given);

} // namespace trailbake
