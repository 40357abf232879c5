# find_package(trailbake) gives trailbake::trailbake, trailbake::program and trailbake_add_bake().
# find_package(trailbake COMPONENTS program) leaves out the library, and so needs no other package.
include("${CMAKE_CURRENT_LIST_DIR}/program_targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/add_bake.cmake")
if(NOT trailbake_FIND_COMPONENTS STREQUAL "program")
  enable_language(C) # Assimp's package looks for C libraries.
  include("${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/library_targets.cmake")
endif()
