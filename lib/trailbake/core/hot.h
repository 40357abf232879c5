#pragma once

/// Marks a function that a bake spends much of its time in. In a file as large as a module, g++
/// stops inlining Eigen's expressions, and this makes it go on. Results do not change.
#if defined(__GNUC__) && !defined(__clang__)
#define TRAILBAKE_HOT [[gnu::flatten]]
#else
#define TRAILBAKE_HOT
#endif
