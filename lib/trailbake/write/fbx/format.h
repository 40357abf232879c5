#pragma once

#include "trailbake/write/formats.h"

/// The functions of FBX's row in the table of formats.
namespace trailbake::fbx {

Bytes write_effect(EffectFile&& effect);
Written embed_in_copy(EffectFile&& effect, const Host& host);
std::string free_take_name(const Scene& character, const Clip& clip);

/// The character's frame rate. Throws if the user asked for keys on another.
double take_rate(const Scene& character, const KeyRate& key_rate);

} // namespace trailbake::fbx
