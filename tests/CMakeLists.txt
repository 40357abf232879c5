find_package(Catch2 REQUIRED)

add_executable(trailbake_tests)
trailbake_add_modules(trailbake_tests
  support core curve anim import mesh playback trail rope write bake review cli)
target_include_directories(trailbake_tests PRIVATE .)
target_link_libraries(trailbake_tests PRIVATE trailbake assimp::assimp Catch2::Catch2
                      meshoptimizer::meshoptimizer ZLIB::ZLIB)
target_compile_definitions(trailbake_tests PRIVATE TRAILBAKE_SOURCE="${PROJECT_SOURCE_DIR}")
# Catch2 v2 compiles its whole runner into this file, which is slow, so it stands alone.
target_sources(trailbake_tests PRIVATE main.cpp)

# One CTest test for each tag. Every test case carries exactly one of them.
foreach(tag core curve anim import mesh playback trail rope write bake review)
  add_test(NAME ${tag} COMMAND trailbake_tests "[${tag}]")
endforeach()

# Cases tagged [assets] read real files that are not part of the project.
add_test(NAME assets COMMAND trailbake_tests "[assets]")
set_tests_properties(assets PROPERTIES SKIP_RETURN_CODE 77)
