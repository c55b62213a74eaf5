#!/bin/bash
# Every function that the library takes from outside has a wrapper in fault.c, or is named here as
# one that needs none. The linker sees to it that FAULT_WRAPS lists just the wrappers of fault.c.

# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
export LC_ALL=C

needs_no_wrapper=(
    # No system calls.
    'mem(chr|rchr|cmp|cpy|pcpy|move|set|mem)|bcmp|stpcpy|qsort(_r)?|bsearch|fnmatch|free|getenv'
    'str(r?chr|chrnul|n?cmp|n?casecmp|n?cpy|c?spn|n?len|pbrk|str|error|tou?ll?|tod)|v?snprintf|sscanf|fmemopen'
    'is(alnum|alpha|blank|digit|space|xdigit)|to(lower|upper)|sig(fill|empty|add)set|atexit|pthread_atfork'
    'gnu_dev_(major|minor)'
    'clearerr|fileno|f(try|un)?lockfile|ferror_unlocked|__fpurge|fread_unlocked' # within the buffer
    # System calls that cannot fail as the library makes them.
    'clock_gettime|time|nanosleep|sched_yield|sysconf|getpid|geteuid|signal|raise'
    'pthread_(mutex_.*|cond_.*|condattr_.*|barrier_.*|join|detach|sigmask)|sem_(init|timedwait|post|destroy)'
    # Messages, whose loss changes nothing.
    'v?fprintf|fputc|fputs|fwrite|stdout|stderr'
    # Other libraries.
    '(MPI|OMPI|ompi|GOMP|omp|__kmpc|blosc|crc32|crc64|ec|gf)_.*'
    # What compilers and libc's headers add.
    '_GLOBAL_OFFSET_TABLE_|\.TOC\.|__(dso_handle|errno_location|tls_get_addr|u?(div|mod).i3)'
    '__(ctype|stack_chk|aarch64|asan|cpu|ubsan|tsan|sanitizer|gcov|start|stop)_.*'
)

# symbols OPTION FILE...: the names that nm lists, with __read_chk and __isoc23_strtol as the plain
# functions that libc's headers have replaced by them.
symbols() {
    nm --extern-only --portability "$@" | awk 'NF > 1 { print $1 }' |
        sed -E 's/^__isoc[0-9]+_//; /^__asan/!s/^__(.*)_(chk|2)$/\1/' | sort -u
}

archives=("$top_builddir/.libs/libcore.a")
! built mpi || archives+=("$top_builddir/.libs/libmpiteam.a")
! built omp || archives+=("$top_builddir/.libs/libompteam.a")
! built ompi || archives+=("$top_builddir/.libs/libhybrid.a")

symbols --undefined-only "${archives[@]}" >used
symbols --defined-only "${archives[@]}" >own
symbols --defined-only "$top_builddir/tests/support/.libs/libfault.a" |
    sed -n 's/^__wrap_//p' >wrapped
grep -qx fsync used || fail "nm does not show the library's calls"

printf '%s\n' "${needs_no_wrapper[@]}" >harmless
if comm -23 used own | comm -23 - wrapped | grep -vxEf harmless >unwrapped; then
    fail "no fault can be injected into: $(xargs <unwrapped)"
fi
