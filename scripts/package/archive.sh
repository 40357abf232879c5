# shellcheck shell=bash
# Builds the program against the libraries of libraries.sh, and lays out what users download.
source scripts/setup.sh
source scripts/package/libraries.sh

# stage_archive SYSTEM [CMake options]: makes the folder $work/$archive, and sets those two.
stage_archive() {
    local system=$1 version
    shift
    work=$PWD/build-$system
    prefix=$work/prefix
    install_packages "${build_packages[@]}" dpkg-dev libutfcpp-dev
    install_node
    build_libraries
    # The libraries that Debian compiles for this machine are taken as headers alone.
    cmake -S . -B "$work/program" -G Ninja --log-level=WARNING "${toolchain[@]}" -DTRAILBAKE_TESTS=OFF \
        -DTRAILBAKE_{stb,tinygltf,xxhash}_LIBRARY=OFF "$@"
    cmake --build "$work/program" --parallel "$(cores)" --target trailbake_cli

    version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$work/program/CMakeCache.txt")
    archive=trailbake-$version-$system-x64
    local folder=$work/$archive
    rm -rf "$folder"
    mkdir -p "$folder/testdata"
    find "$work/program" -maxdepth 1 \( -name trailbake -o -name trailbake.exe \) -exec cp {} "$folder" \;
    cp -r README.md LICENSE docs schemas lib/players "$folder"
    # The manual's commands read these.
    find testdata -maxdepth 1 -type f ! -name '*.py' ! -name 'goldens.*' -exec cp {} "$folder/testdata" \;
    keep_licence fonts-dejavu-core
    keep_licence gcc-12-base
    install -m 644 "$work/program/lib/page/node_modules/three/LICENSE" "$work/licences/three.js.txt"
    cp -r "$work/licences" "$folder"
    # Debian's notices point to these for the full texts.
    cp /usr/share/common-licenses/{Apache-2.0,BSD,GPL-3,MPL-2.0} "$folder/licences"
}
