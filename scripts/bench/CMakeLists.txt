# Programs that only load a file: the floors that scripts/benchmark measures trailbake against.
add_executable(load_with_assimp EXCLUDE_FROM_ALL load_with_assimp.cpp)
target_link_libraries(load_with_assimp PRIVATE assimp::assimp)

add_executable(load_with_tinygltf EXCLUDE_FROM_ALL load_with_tinygltf.cpp)
target_link_libraries(load_with_tinygltf PRIVATE packaged::tinygltf)
