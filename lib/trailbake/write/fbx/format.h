#pragma once

#include "trailbake/write/formats.h"

/// The functions of FBX's row in the table of formats.
namespace trailbake::fbx {

Bytes write_effect(EffectFile&& effect);
Written embed_in_copy(EffectFile&& effect, const Host& host);
std::string free_take_name(const Scene& character, const Clip& clip);

/// A new take holds only the frames of the character's rate, so an effect must follow those.
Clip as_take(const Scene& character, const Clip& clip, const KeyRate& key_rate);

} // namespace trailbake::fbx
