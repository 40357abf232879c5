find_package(CLI11 REQUIRED)

add_executable(trailbake_cli)
add_executable(trailbake::program ALIAS trailbake_cli)
trailbake_add_modules(trailbake_cli ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(trailbake_cli PRIVATE trailbake CLI11::CLI11 fmt::fmt
                      nlohmann_json::nlohmann_json TBB::tbb)
# It includes windows.h, whose macros would meet our names.
set_source_files_properties(platform.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(trailbake_cli PRIVATE TRAILBAKE_VERSION="${PROJECT_VERSION}")
set_target_properties(trailbake_cli PROPERTIES
  OUTPUT_NAME trailbake
  EXPORT_NAME program
  INSTALL_RPATH_USE_LINK_PATH ON
  RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")
