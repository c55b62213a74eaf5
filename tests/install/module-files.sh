#!/usr/bin/env bash
# Module files in capitals, as Cray's compiler writes them, are installed. None at all is an error.

# shellcheck source=tests/install/clients.sh
. "$(dirname "$0")/clients.sh"
require fortran

# The compiler under it reads and writes lower case. Its files are then renamed, or removed.
cat >ftn <<END
#!/usr/bin/env bash
shopt -s nullglob
for file in SION*.mod; do mv "\$file" "\${file,,}"; done
$FC "\$@" || exit
for file in sion*.mod; do
    name=\${file%.mod}
    if [[ \${WRITES_MODULES:-} == no ]]; then rm "\$file"; else mv "\$file" "\${name^^}.mod"; fi
done
END
chmod +x ftn

declare -a arguments
eval "arguments=($("$prefix/../build/config.status" --config))"
"$prefix/../source/configure" "${arguments[@]}" --prefix="$scratch/cray" FC="$scratch/ftn" \
    sion_cv_fc_descriptors=other \
    --disable-{mpi,omp,ompi,parutils,cxx} --without-hdf5 >output 2>&1 || fail "$(tail -n 3 output)"
unset MAKEFLAGS DESTDIR

! WRITES_MODULES=no make install-data-local >output 2>&1 || fail "installs without module files"
grep -F 'wrote no file for the module sion_f90_buffers' output || fail "$(<output)"
[[ ! -e cray ]] || fail "something was installed all the same"

make install-data-local
expect "module files" "SION_F90.mod SION_F90_BUFFERS.mod" \
    "$(find cray/include/mod_64 -type f -size +0 -printf '%f\n' | LC_ALL=C sort | xargs)"
expect "empty files" "" "$(find cray -type f -empty)"

# Such a compiler passes bare addresses. Its programs work too.
make fortran/libserial.la
use_modules=(-I"$scratch/fortran" "$top_srcdir"/tests/fortran/{checks,indices}.f90)
for file in fortran/SION*.mod; do cp "$file" "${file,,}"; done
$FC "${use_modules[@]}" fortran/.libs/libserial.a -L"$prefix/lib" -lsionser_64 -o program
./program 2>log || fail "$(<log)"

make uninstall-local
expect "files left by uninstall" "" "$(find cray -type f)"
