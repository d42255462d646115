# shellcheck shell=bash
# What the scripts have in common. Sourcing it changes to the project's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
root=$PWD
venv=$root/build/venv
cores=$(nproc)
conda_create=(micromamba create -y --override-channels -c conda-forge -p)

heading() {
    printf '\n== %s\n' "$*"
}

# logged FILE COMMAND...: keep the command's output in FILE, and show its end on a failure.
logged() {
    local log=$1
    shift
    "$@" >"$log" 2>&1 && return
    tail -n 60 "$log" >&2
    echo "failed: $* (all of its output is in $log)" >&2
    return 1
}

# configure_in DIR OPTION...: prepare a build in DIR that installs into DIR/prefix.
configure_in() {
    local dir=$root/$1
    shift
    mkdir -p "$dir" &&
        logged "$dir/autoreconf.log" autoreconf -i &&
        logged "$dir/configure.log" env -C "$dir" ../../configure --prefix="$dir/prefix" "$@"
}

configure_once() {
    [[ -f $root/$1/Makefile ]] || configure_in "$@"
}

# make_in DIR ARGUMENT...: some targets alone, for which Automake does not make the generated sources.
make_in() {
    printf 'sources: $%s\n' '(BUILT_SOURCES)' |
        logged "$1/make.log" make -C "$1" -f Makefile -f - sources &&
        logged "$1/make.log" make -C "$1" -j"$cores" "${@:2}"
}

# install_from DIR: a fresh prefix, so that nothing of an older build can make a test pass.
install_from() {
    rm -rf "${root:?}/$1/prefix" && logged "$1/install.log" make -C "$1" -j"$cores" install
}

# The build that is both linted and tested. configure tries dependency tracking in a subfolder, where
# the path of CC is wrong, so it is told the answer.
build_checked() {
    configure_in build/test --enable-werror CC="../../scripts/note-flags ${CC:-gcc}" \
        am_cv_{CC,CCAS}_dependencies_compiler_type=gcc3 &&
        logged build/test/make.log make -C build/test -j"$cores" check TESTS= &&
        install_from build/test
}

# The one in PERFD_PREFIX, or else that of scripts/test; and pytest, unless PYTEST names one.
have_installation() {
    [[ -n ${PERFD_PREFIX:-} ]] || build_checked || return
    export PERFD_PREFIX=${PERFD_PREFIX:-$root/build/test/prefix}
    [[ -n ${PYTEST:-} ]] || python_tools
}

# with_packages LIST DIR COMMAND...: the command makes a Python in DIR, which then gets the packages.
with_packages() {
    local list=$1 dir=$2
    shift 2
    cmp -s "$list" "$dir/requirements.txt" && return
    rm -rf "$dir" && logged "$dir.log" "$@" &&
        logged "$dir.log" "$dir/bin/python" -m pip install -r "$list" &&
        cp "$list" "$dir/requirements.txt"
}

# two_pythons DIR LIST: Debian's and the newest, which is left out where it cannot be had.
two_pythons() {
    local dir=$root/$1
    mkdir -p "$dir" &&
        with_packages "$2" "$dir/debian-venv" /usr/bin/python3 -m venv "$dir/debian-venv" || return
    if ! command -v micromamba >/dev/null; then
        echo "there is no micromamba, so the newest Python is left out"
        return
    fi
    with_packages "$2" "$dir/newest" "${conda_create[@]}" "$dir/newest" python pip ||
        rm -rf "$dir/newest"
}

# The interpreters of tests/kits/pythons.py.
other_pythons() {
    local free=$root/build/pythons/free-threaded
    two_pythons build/pythons tests/requirements-pythons.txt || return
    [[ -x $free/bin/python ]] || ! command -v micromamba >/dev/null ||
        logged "$free.log" "${conda_create[@]}" "$free" python-freethreading || rm -rf "$free"
}

python_tools() {
    cmp -s tests/requirements.txt "$venv/requirements.txt" && "$venv/bin/pytest" --version \
        >/dev/null 2>&1 && return
    rm -rf "$venv" && /usr/bin/python3 -m venv "$venv" &&
        "$venv/bin/pip" install -q --disable-pip-version-check -r tests/requirements.txt &&
        cp tests/requirements.txt "$venv/requirements.txt"
}
