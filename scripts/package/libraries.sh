# shellcheck shell=bash
# Builds static libraries from Debian 12's packages into $prefix, for the compiler that the CMake
# options in $toolchain name. It works in $work, and keeps each package's licence in $work/licences.
# shellcheck disable=SC2154 # archive.sh and its callers set those three.

# Runs apt-get on the source packages of this machine's own Debian mirror, and changes no setting
# of the machine.
apt_sources() {
    local state=$work/apt
    local options=(-qq -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)")
    if [[ ! -d $state/lists/partial ]]; then
        mkdir -p "$state/lists/partial"
        # shellcheck disable=SC2016
        apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
            'Origin: Debian' 'Created-By: Packages' | sort -u >"$state/sources.list"
        apt-get "${options[@]}" update
    fi
    apt-get "${options[@]}" "$@"
}

# keep_licence PACKAGE: of a binary package that is installed.
keep_licence() {
    install -D -m 644 "/usr/share/doc/$1/copyright" "$work/licences/$1.txt"
}

# copy_headers PACKAGE...: a library that is only headers is the same on every system.
copy_headers() {
    local package
    for package in "$@"; do
        dpkg -L "$package" | sed -n 's#^/usr/\(include/\|share/.*cmake/\|lib/cmake/\)#\1#p' |
            tar -C /usr --no-recursion -cf - -T - | tar -C "$prefix" -xf -
        keep_licence "$package"
    done
}

# unpack SOURCE: into $work/sources/SOURCE, with Debian's patches applied.
unpack() {
    local download=$work/downloads/$1
    [[ -d $work/sources/$1 ]] && return
    mkdir -p "$download" "$work/sources"
    (cd "$download" && apt_sources source --download-only "$1")
    dpkg-source -q --no-check -x "$download"/*.dsc "$work/sources/$1"
    install -D -m 644 "$work/sources/$1/debian/copyright" "$work/licences/$1.txt"
}

# build_library SOURCE [CMake options]
build_library() {
    local name=$1 folder=$work/libraries/$1
    shift
    [[ -f $folder/.installed ]] && return
    echo "Building $name" >&2
    unpack "$name"
    cmake -S "$work/sources/$name" -B "$folder" -G Ninja --log-level=ERROR -Wno-dev \
        "${toolchain[@]}" -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib \
        -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS='-O2 -DNDEBUG -w' -DCMAKE_CXX_FLAGS='-O2 -DNDEBUG -w' \
        -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "$@"
    cmake --build "$folder" --parallel "$(cores)" --target install
    touch "$folder/.installed"
}

# giflib has no CMake build, and its Makefile makes a shared library too.
describe_giflib() {
    unpack giflib
    cat >"$work/sources/giflib/CMakeLists.txt" <<'CMAKE'
cmake_minimum_required(VERSION 3.22)
project(giflib C)
add_library(gif dgif_lib.c egif_lib.c gifalloc.c gif_err.c gif_hash.c openbsd-reallocarray.c)
install(TARGETS gif)
install(FILES gif_lib.h TYPE INCLUDE)
CMAKE
}

# Debian takes Assimp's copy of minizip out, and packages the original apart.
restore_minizip() {
    unpack assimp
    unpack minizip
    local folder=$work/sources/assimp/contrib/unzip
    mkdir -p "$folder"
    cp -p "$work"/sources/minizip/{crypt.h,ioapi.c,ioapi.h,unzip.c,unzip.h} "$folder"
    [[ -f $folder/crypt.c ]] || touch "$folder/crypt.c"
}

# ICU has no CMake build either, and 30 MB of data. Only its detector and converters are built.
describe_icu() {
    unpack icu
    local source=$work/sources/icu
    (
        cd "$source" || exit
        # The data's items are named after its file.
        cp source/data/in/icudt*l.dat .
        icupkg -l icudt*l.dat | grep -vE '^cnvalias\.icu$|\.cnv$' >unused.txt
        icupkg --ignore-deps -r unused.txt icudt*l.dat
        genccode -f data icudt*l.dat
        # The library looks for the data under a name without the byte order's letter.
        sed -i '1,12s/l_dat=/_dat=/' data.c
    )
    cat >"$source/CMakeLists.txt" <<'CMAKE'
cmake_minimum_required(VERSION 3.22)
project(icu C CXX)
file(GLOB common source/common/*.cpp)
file(GLOB detector source/i18n/cs*.cpp source/i18n/inputext.cpp source/i18n/ucsdet.cpp source/i18n/ucln_in.cpp)
add_compile_definitions(U_STATIC_IMPLEMENTATION U_COMMON_IMPLEMENTATION U_I18N_IMPLEMENTATION)
include_directories(source/common source/i18n)
add_library(icuuc ${common})
add_library(icui18n ${detector})
add_library(icudata data.c)
target_compile_options(icudata PRIVATE -include uchar.h)
install(TARGETS icuuc icui18n icudata)
install(DIRECTORY source/common/unicode source/i18n/unicode TYPE INCLUDE)
install(CODE [[file(READ "${CMAKE_INSTALL_PREFIX}/include/unicode/uconfig.h" text)
  file(WRITE "${CMAKE_INSTALL_PREFIX}/include/unicode/uconfig.h" "#define U_STATIC_IMPLEMENTATION 1\n${text}")]])
CMAKE
}

build_libraries() {
    mkdir -p "$prefix"
    copy_headers libcli11-dev libeigen3-dev libfast-float-dev libstb-dev libtinygltf-dev \
        libutfcpp-dev libxxhash-dev nlohmann-json3-dev
    describe_giflib
    build_library giflib
    install_packages icu-devtools
    describe_icu
    build_library icu
    build_library fmtlib -DFMT_TEST=OFF -DFMT_DOC=OFF
    build_library meshoptimizer
    build_library pugixml
    build_library yaml-cpp -DYAML_CPP_BUILD_TESTS=OFF -DYAML_CPP_BUILD_TOOLS=OFF
    build_library onetbb -DTBB_TEST=OFF -DTBB_STRICT=OFF -DTBBMALLOC_BUILD=OFF \
        -DTBB_DISABLE_HWLOC_AUTOMATIC_SEARCH=ON -DTBB_ENABLE_IPO=OFF
    build_library draco -DDRACO_GLTF_BITSTREAM=ON -DDRACO_JS_GLUE=OFF
    restore_minizip
    # Assimp holds an older pugixml, whose names must not meet ours.
    build_library assimp -DASSIMP_BUILD_ALL_IMPORTERS_BY_DEFAULT=OFF -DASSIMP_NO_EXPORT=ON \
        -DASSIMP_BUILD_{COLLADA,OBJ,PLY,STL}_IMPORTER=ON -DASSIMP_BUILD_TESTS=OFF \
        -DASSIMP_BUILD_ASSIMP_TOOLS=OFF -DASSIMP_BUILD_ZLIB=OFF -DASSIMP_BUILD_MINIZIP=ON \
        -DASSIMP_WARNINGS_AS_ERRORS=OFF -DASSIMP_INSTALL_PDB=OFF \
        -DCMAKE_CXX_FLAGS="-O1 -DNDEBUG -w -Dpugi=assimp_pugi -I$prefix/include -I$prefix/include/utf8cpp"
}
