#pragma once

#include "trailbake/import/fbx/document.h"

namespace trailbake::fbx {

/// The frames a second that the file states.
double read_frame_rate(const Document& document);

/// The TimeMode that states this rate. For an unusual one it defers to CustomFrameRate.
int time_mode_of(double rate);

} // namespace trailbake::fbx
