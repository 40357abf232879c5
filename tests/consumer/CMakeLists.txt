# An outside project that bakes through the library. tests/e2e/install.test.mjs builds it.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(TRAILBAKE_GIT)
  include(FetchContent)
  FetchContent_Declare(trailbake GIT_REPOSITORY "${TRAILBAKE_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(trailbake)
else()
  find_package(trailbake REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE trailbake::trailbake)
