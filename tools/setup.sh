# shellcheck shell=bash
# Sourced by the other scripts: enters the source tree and installs what every build needs.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

fail() {
    echo "$(basename "$0"): $*" >&2
    exit 1
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        fail "there is no sudo; run this as root, then try again: $*"
    fi
}

# Installs those of the named Debian packages that are missing.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt; going on as if the likes of these are installed: $*" >&2
        return
    fi
    local package missing=()
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Abbrev}' "$package" 2>/dev/null) == ?i* ]] ||
            missing+=("$package")
    done
    if ((${#missing[@]})); then
        echo "Installing ${missing[*]}" >&2
        as_root sh -c "apt-get update -qq; DEBIAN_FRONTEND=noninteractive \
apt-get install -qq --no-install-recommends ${missing[*]}" >&2
    fi
}

refuse_old_release() {
    local ID='' VERSION_ID='' oldest
    eval "$(grep -sE '^(ID|VERSION_ID)=' /etc/os-release)"
    case $ID in
    debian) oldest=12 ;;
    ubuntu) oldest=24.04 ;;
    *) return ;;
    esac
    # Debian testing has no version, and lt-nl takes that as the newest.
    if dpkg --compare-versions "$VERSION_ID" lt-nl "$oldest"; then
        fail "found $ID $VERSION_ID, expected $oldest or later, for libtiff 4.5"
    fi
}

# configure FOLDER [CMAKE_OPTION...]. A folder that exists keeps its generator.
configure() {
    CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S . -B "$@"
}

# build_quietly TARGET [CMAKE_OPTION...]. Standard output is left for the script's results.
build_quietly() {
    configure build -DTILEPROC_CLI=ON "${@:2}" >&2
    cmake --build build --target "$1" >&2
}

# run_with_package SCRIPT [ARGUMENT...]. Builds the Python package, and runs $PYTHON with it.
run_with_package() {
    need_packages python3-cffi python3-numpy
    build_quietly tileproc_python -DTILEPROC_PYTHON=ON -DPython_EXECUTABLE=/usr/bin/python3
    PYTHONPATH=build/python "${PYTHON:-/usr/bin/python3}" "$@"
}

# need_venv NAME. Installs tools/NAME-requirements.txt into build/NAME-venv, and sets $venv to that.
need_venv() {
    need_packages python3-venv
    venv=build/$1-venv
    [[ -x $venv/bin/pip ]] || /usr/bin/python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --requirement "tools/$1-requirements.txt"
}

export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

refuse_old_release
need_packages gcc g++ cmake ninja-build libcjson-dev libpng-dev libtiff-dev zlib1g-dev \
    libgtest-dev libgmock-dev
need_packages libexif-dev libexpat1-dev libisal-dev libjpeg-dev libkissfft-dev libyaml-dev pkg-config
