# shellcheck shell=bash
# install.sh FOLDER: does what a user does with the tarball, in FOLDER/source and FOLDER/build,
# and installs in FOLDER/prefix. The prefix is compiled in, so the build under test cannot serve.

set -euo pipefail
: "${top_builddir:?}" "${top_srcdir:?}"
folder=$1
unset MAKEFLAGS MAKELEVEL DESTDIR

changed() {
    find "$top_builddir/Makefile" "$top_srcdir"/{include,src,tools,fortran} \
        -type f -newer "$folder/done" ! -path '*/__pycache__/*' -print -quit
}
[[ -f $folder/done && -z $(changed) ]] && exit

# The same compilers and switches as the build under test, but none of its folders.
declare -a arguments
eval "arguments=($("$top_builddir/config.status" --config))"
switches=()
for argument in "${arguments[@]}"; do
    case $argument in
    --with* | --enable* | --disable* | [A-Z]*=*) switches+=("$argument") ;;
    esac
done

rm -rf "${folder:?}"/{prefix,done}
mkdir -p "$folder/build"
make -C "$top_builddir" distdir distdir="$folder/source"
cd "$folder/build"
../source/configure "${switches[@]}" --prefix="$folder/prefix" CFLAGS=-O0 FCFLAGS=-O0
make -j 2 install
touch "$folder/done"
