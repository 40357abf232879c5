include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/trailbake")

install(TARGETS trailbake_cli EXPORT program_targets)
install(TARGETS trailbake EXPORT library_targets)
install(EXPORT program_targets NAMESPACE trailbake:: DESTINATION "${package_folder}")
install(EXPORT library_targets NAMESPACE trailbake:: DESTINATION "${package_folder}")
# The public headers: bake/pipeline.h, and all that it includes.
foreach(header anim/options bake/job bake/pipeline core/error core/files core/given_time core/keyed core/lists
               core/math curve/options import/options mesh/options playback/options rope/options
               trail/options)
  cmake_path(GET header PARENT_PATH module)
  install(FILES lib/trailbake/${header}.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/trailbake/${module}")
endforeach()
install(DIRECTORY schemas DESTINATION "${CMAKE_INSTALL_DATADIR}/trailbake")
install(DIRECTORY lib/players DESTINATION "${CMAKE_INSTALL_DATADIR}/trailbake")
install(DIRECTORY docs TYPE DOC)
install(FILES README.md LICENSE TYPE DOC)

write_basic_package_version_file(trailbakeConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES lib/cmake/trailbakeConfig.cmake lib/cmake/dependencies.cmake lib/cmake/add_bake.cmake
              "${PROJECT_BINARY_DIR}/trailbakeConfigVersion.cmake"
        DESTINATION "${package_folder}")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The trailbake authors")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Only a project that links the library needs these.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libassimp-dev, libdraco-dev, libeigen3-dev, \
libfast-float-dev, libfmt-dev, libgif-dev, libicu-dev, libpugixml-dev, libyaml-cpp-dev, \
libmeshoptimizer-dev, libstb-dev, libtbb-dev, libtinygltf-dev, libxxhash-dev, \
nlohmann-json3-dev, zlib1g-dev")
set(CPACK_STRIP_FILES ON)
include(CPack)
