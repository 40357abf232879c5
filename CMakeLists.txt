cmake_minimum_required(VERSION 3.22)
project(trailbake VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Bakes trail and rope meshes from skeletal animation")

option(TRAILBAKE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TRAILBAKE_WERROR "Treat warnings as errors" OFF)
option(TRAILBAKE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TRAILBAKE_UNITY "Compile each module as one file, which is faster from clean" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(GNUInstallDirs)

if(MSVC)
  add_compile_options(/W4 /utf-8 /fp:precise /bigobj $<$<BOOL:${TRAILBAKE_WERROR}>:/WX>)
else()
  # A fused multiply-add rounds differently, so output would depend on the compiler and the CPU.
  add_compile_options(-ffp-contract=off)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                      $<$<BOOL:${TRAILBAKE_WERROR}>:-Werror>)
endif()
if(TRAILBAKE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

# Adds every source file under each of the given folders to a target.
function(trailbake_add_modules target)
  foreach(module IN LISTS ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${module}/*.cpp")
    cmake_path(GET module FILENAME group)
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP "${group}")
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TRAILBAKE_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

include(lib/dependencies.cmake)
add_subdirectory(lib)
add_subdirectory(cli)
if(TRAILBAKE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
