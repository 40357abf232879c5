# A module includes only the modules before it.
set(modules core curve anim import mesh playback trail rope write bake batch review)
list(TRANSFORM modules PREPEND trailbake/)

add_library(trailbake STATIC)
add_library(trailbake::trailbake ALIAS trailbake)
trailbake_add_modules(trailbake ${modules})
include(trailbake/review/page/page.cmake)
trailbake_add_page(trailbake)
target_compile_features(trailbake PUBLIC cxx_std_20)
target_include_directories(trailbake PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Vector instructions sum in another order, so output would depend on the instruction set.
target_compile_definitions(trailbake PUBLIC EIGEN_DONT_VECTORIZE)
target_link_libraries(trailbake
  PUBLIC Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE assimp::assimp FastFloat::fast_float meshoptimizer::meshoptimizer PkgConfig::stb
          PkgConfig::xxhash TBB::tbb TinyGLTF::TinyGLTF ZLIB::ZLIB)
