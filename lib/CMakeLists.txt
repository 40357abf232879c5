# A module includes only the modules before it.
set(modules core curve anim mesh import playback skin trail rope write bake batch review)
list(TRANSFORM modules PREPEND trailbake/)

add_library(trailbake STATIC)
add_library(trailbake::trailbake ALIAS trailbake)
trailbake_add_modules(trailbake ${modules})
include(trailbake/review/page/page.cmake)
trailbake_add_page(trailbake)
include(cmake/font.cmake)
trailbake_add_font(trailbake)
# `--engine godot` writes the add-on's import script beside its output.
set(mend_path "${CMAKE_CURRENT_SOURCE_DIR}/players/godot/addons/trailbake/mend.gd")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${mend_path}")
file(READ "${mend_path}" mend_script)
file(CONFIGURE OUTPUT generated/mend.cpp @ONLY CONTENT
  "namespace trailbake { const char* godot_mend_script() { return R\"gd(@mend_script@)gd\"; } }")
target_sources(trailbake PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated/mend.cpp")
configure_file(cmake/header_libraries.cpp.in generated/header_libraries.cpp)
target_sources(trailbake PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated/header_libraries.cpp")
target_compile_features(trailbake PUBLIC cxx_std_20)
target_include_directories(trailbake PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Vector instructions sum in another order, so output would depend on the instruction set.
target_compile_definitions(trailbake PUBLIC EIGEN_DONT_VECTORIZE)
# Debian's Draco exports a tinygltf of another version, so ours must come first.
target_link_libraries(trailbake
  PUBLIC Eigen3::Eigen
  PRIVATE packaged::tinygltf packaged::stb packaged::xxhash assimp::assimp draco::draco
          FastFloat::fast_float fmt::fmt GIF::GIF ICU::i18n ICU::uc ICU::data meshoptimizer::meshoptimizer
          nlohmann_json::nlohmann_json pugixml::pugixml TBB::tbb ZLIB::ZLIB)
# Its target gained a namespace in 0.8.
target_link_libraries(trailbake PRIVATE
  $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
