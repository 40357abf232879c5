find_package(Catch2 REQUIRED)

set(tags core curve anim import mesh skin trail rope write bake review)
set(kept "${PROJECT_BINARY_DIR}/kept")

add_executable(trailbake_tests)
trailbake_add_modules(trailbake_tests support ${tags})
target_include_directories(trailbake_tests PRIVATE .)
target_link_libraries(trailbake_tests PRIVATE trailbake assimp::assimp Catch2::Catch2
                      fmt::fmt meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json packaged::stb
                      ZLIB::ZLIB)
target_compile_definitions(trailbake_tests PRIVATE
  TRAILBAKE_SOURCE="${PROJECT_SOURCE_DIR}" TRAILBAKE_KEPT="${kept}")
# Catch2 v2 compiles its whole runner into this file, which is slow, so it stands alone.
target_sources(trailbake_tests PRIVATE main.cpp)

# One CTest test for each tag. Every test case carries exactly one of them.
# Sanitizers take a dozen times as long, so they leave out the cases that are also [slow].
foreach(tag IN LISTS tags)
  add_test(NAME ${tag} COMMAND trailbake_tests "[${tag}]$<$<BOOL:${TRAILBAKE_SANITIZE}>:~[slow]>")
endforeach()

# Cases tagged [assets] read real files that are not part of the project.
add_test(NAME assets COMMAND trailbake_tests "[assets]")
set_tests_properties(assets PROPERTIES SKIP_RETURN_CODE 77)

add_executable(trailbake_decode tools/decode.cpp)
target_link_libraries(trailbake_decode PRIVATE trailbake fmt::fmt nlohmann_json::nlohmann_json)

# The tests in e2e/ run the program as users do. scripts/test installs their npm packages.
find_program(TRAILBAKE_NODE node)
if(NOT TRAILBAKE_NODE OR NOT EXISTS "${PROJECT_SOURCE_DIR}/node_modules")
  message(NOTICE "The end-to-end tests are left out: run scripts/test to install their packages.")
  return()
endif()
file(GLOB end_to_end CONFIGURE_DEPENDS e2e/*.test.mjs)
foreach(file IN LISTS end_to_end)
  get_filename_component(name "${file}" NAME_WE)
  add_test(NAME e2e.${name} COMMAND "${TRAILBAKE_NODE}" "${file}")
  set_property(TEST e2e.${name} PROPERTY ENVIRONMENT
    "TRAILBAKE=$<TARGET_FILE:trailbake_cli>" "TRAILBAKE_DECODE=$<TARGET_FILE:trailbake_decode>"
    "TRAILBAKE_BUILD=${PROJECT_BINARY_DIR}")
  set_property(TEST e2e.${name} PROPERTY SKIP_RETURN_CODE 77)
endforeach()

# The C++ tests keep each file that they bake, and one end-to-end test validates them all.
add_test(NAME clear_kept COMMAND "${CMAKE_COMMAND}" -E rm -rf "${kept}")
set_tests_properties(clear_kept PROPERTIES FIXTURES_SETUP kept)
set_tests_properties(${tags} assets e2e.kept PROPERTIES FIXTURES_REQUIRED kept)
set_tests_properties(e2e.kept PROPERTIES DEPENDS "${tags};assets")
