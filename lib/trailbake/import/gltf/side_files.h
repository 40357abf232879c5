#pragma once

#include "trailbake/import/gltf/file.h"

// A model names files beside it, and --embed and previews publish what they read. So a model from
// a stranger must not be able to bring in just any file of the machine.

namespace trailbake {

/// Puts a blank in place of each buffer and image in another file that the model does not use, so
/// that nothing opens it and all indices stay. Notes those, and each file outside its folder.
void forget_unused_files(GltfFile& file);

/// The bytes of a buffer that is another file. Throws unless that file's real name has a buffer's
/// extension, or it is binary, of the stated `length`, and in the model's folder but not hidden.
Bytes read_buffer_file(GltfFile& file, const std::string& uri, std::size_t length);

/// Zeroes what no view covers in the buffers from outside the model's folder, which are not the
/// model's as a whole. The views must have been checked.
void clear_unused_bytes(GltfFile& file);

} // namespace trailbake
