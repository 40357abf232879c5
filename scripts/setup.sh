# shellcheck shell=bash
# Functions that the other scripts share. Source it from the repository's root.

build_packages=(g++ cmake ninja-build fonts-dejavu-core libassimp-dev libcli11-dev libdraco-dev
    libeigen3-dev libfast-float-dev libfmt-dev libgif-dev libmeshoptimizer-dev libpugixml-dev
    libstb-dev libtbb-dev libtinygltf-dev libxxhash-dev libyaml-cpp-dev nlohmann-json3-dev zlib1g-dev)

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
