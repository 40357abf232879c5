# shellcheck shell=bash
# Functions that the other scripts share. Source it from the repository's root.

build_packages=(g++ cmake ninja-build fonts-dejavu-core libassimp-dev libcli11-dev libdraco-dev
    libeigen3-dev libfast-float-dev libfmt-dev libgif-dev libicu-dev libmeshoptimizer-dev
    libpugixml-dev libstb-dev libtbb-dev libtinygltf-dev libxxhash-dev libyaml-cpp-dev
    nlohmann-json3-dev zlib1g-dev)

# Installs those of the given Debian packages that are missing.
install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so these packages are taken as present: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Node from elsewhere serves as well as Debian's.
install_node() {
    command -v npm >/dev/null || install_packages nodejs npm
}

# Puts the packages of scripts/node in ./node_modules, where tests find them by name.
install_node_packages() {
    install_node
    cmp -s scripts/node/package-lock.json node_modules/.installed-lock.json && return
    local staging=build/node-staging
    mkdir -p "$staging"
    cp scripts/node/package.json scripts/node/package-lock.json "$staging"
    npm ci --prefix "$staging" --no-audit --no-fund --loglevel=error
    rm -rf node_modules
    mv "$staging/node_modules" node_modules
    cp scripts/node/package-lock.json node_modules/.installed-lock.json
}

# GODOT can name a Godot 4 program. Otherwise Godot comes from Debian testing, in a root of 1 GB at
# GODOT_ROOT, which takes sudo to make and to enter. DEBIAN_MIRROR replaces debootstrap's mirror.
install_godot() {
    [[ -n ${GODOT:-} ]] && return
    export GODOT_ROOT=${GODOT_ROOT:-${XDG_CACHE_HOME:-$HOME/.cache}/trailbake/godot-root}
    [[ -x $GODOT_ROOT/usr/bin/godot ]] && return
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    install_packages debootstrap
    mkdir -p "$(dirname "$GODOT_ROOT")"
    [[ -x $GODOT_ROOT/usr/bin/apt-get ]] ||
        "${as_root[@]}" debootstrap --variant=minbase forky "$GODOT_ROOT" "${DEBIAN_MIRROR:-}" \
            /usr/share/debootstrap/scripts/sid
    "${as_root[@]}" chroot "$GODOT_ROOT" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends godot libgl1 libgl1-mesa-dri libxcursor1 \
        libxi6 libxinerama1 libxkbcommon0 libxrandr2 xauth xvfb
}

# configure FOLDER [CMake options]. A folder that is already configured keeps its generator.
configure() {
    local folder=$1 generator=(-G Ninja)
    shift
    install_packages "${build_packages[@]}"
    [[ -f $folder/CMakeCache.txt ]] && generator=()
    cmake -S . -B "$folder" "${generator[@]}" --log-level=WARNING "$@"
}

# build FOLDER [CMake options]
build() {
    configure "$@"
    cmake --build "$1" --parallel "$(cores)"
}

cores() {
    getconf _NPROCESSORS_ONLN
}
