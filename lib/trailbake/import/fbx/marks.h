#pragma once

/// The user properties by which we know our own objects in an FBX file.
namespace trailbake::fbx::marks {

constexpr const char* effect = "trailbake";            ///< On each of its nodes: the effect's name.
constexpr const char* metadata = "trailbake_metadata"; ///< On its mesh's node, as JSON.
constexpr const char* hidden = "trailbake_hidden";     ///< On a joint: the scale that hides it all.
constexpr const char* motion = "trailbake_motion";     ///< On a take that we added: any text.

// On its material, for what FBX has no word for.
constexpr const char* unlit = "trailbake_unlit";
constexpr const char* blended = "trailbake_blended";
constexpr const char* masked = "trailbake_masked";
constexpr const char* glow = "trailbake_glow";
constexpr const char* double_sided = "trailbake_double_sided";

} // namespace trailbake::fbx::marks
