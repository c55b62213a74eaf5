! The command line of fpartest.
module fpartest_options
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use sion_f90
    implicit none
    private
    public :: options, parse_options, print_usage, print_version, mib

    integer(int64), parameter :: mib = 2_int64**20
    integer(int64), parameter :: largest_size = 2_int64**60
    integer(int64), parameter :: largest_integer = huge(0)

    type :: options
        character(:), allocatable :: filename
        character(:), allocatable :: problem ! what is wrong with the command line, if anything
        logical :: help = .false., version = .false.
        logical :: read_by_rank = .false.
        integer :: nfiles = 1
        integer :: fsblksize = int(2 * mib)
        integer(int64) :: bufsize = 10 * mib, share = 20 * mib, chunksize = 20 * mib
        real(real64) :: factor = 0
    end type

contains

    subroutine print_usage()
        print '(a)', &
            'Usage: mpiexec -n RANKS fpartest [OPTION VALUE]...', &
            'Writes a container through the Fortran interface, verifies it, and times both.', &
            '', &
            '  -f NAME           the container (fpartest_parfile.sion)', &
            '  -n N              physical files (1)', &
            '  -T 0|1            read with fsion_paropen_mpi (0) or with fsion_open_rank (1)', &
            '  -s BYTES, -S MIB  the share of each rank (20 MiB)', &
            '  -F X              enlarge each share by its own fraction, at most X (0.0)', &
            '  -b BYTES, -B MIB  data per call (10 MiB)', &
            '  -r BYTES, -R MIB  chunk size (20 MiB); -1: the share of the rank', &
            '  -q BYTES, -Q MIB  file system block size (2 MiB); -1: detect it', &
            '  -h, --help        print this text', &
            '  --version         print the version'
    end subroutine

    ! In the words of the other tools.
    subroutine print_version()
        print '(4(a, i0), a, /, 2(a, i0))', 'SIONlib utility fpartest (Version ', &
            sion_main_version, '.', sion_sub_version, 'p', sion_version_patchlevel, &
            ', fileformat version ', sion_fileformat_version, ')', &
            'libsion ', libsion_version / 100, '.', mod(libsion_version, 100)
    end subroutine

    function parse_options() result(opts)
        type(options) :: opts
        character(:), allocatable :: option, value
        integer :: i

        opts%filename = 'fpartest_parfile.sion'
        do i = 1, command_argument_count(), 2
            option = argument(i)
            value = argument(i + 1)
            call take_option()
            if (opts%help .or. opts%version .or. allocated(opts%problem)) return
        end do

    contains

        subroutine take_option()
            select case (option)
            case ('-h', '--help')
                opts%help = .true.
            case ('--version')
                opts%version = .true.
            case ('-f')
                opts%filename = value
                if (value == '') call refuse('a file name')
            case ('-n')
                opts%nfiles = int(number(1_int64, largest_integer))
            case ('-T')
                opts%read_by_rank = number(0_int64, 1_int64) == 1
            case ('-F')
                opts%factor = fraction_of_one()
            case ('-s', '-S')
                opts%share = bytes(0_int64, largest_size)
            case ('-b', '-B')
                opts%bufsize = bytes(1_int64, largest_size)
            case ('-r', '-R')
                opts%chunksize = bytes(-1_int64, largest_size)
            case ('-q', '-Q')
                opts%fsblksize = int(bytes(-1_int64, largest_integer))
            case default
                opts%problem = 'unknown option ' // option
            end select
        end subroutine

        subroutine refuse(wanted)
            character(*), intent(in) :: wanted
            opts%problem = option // ' needs ' // wanted // ', not "' // value // '"'
        end subroutine

        integer(int64) function number(least, most)
            integer(int64), intent(in) :: least, most
            character(80) :: wanted
            integer :: status

            ! A list-directed read alone would stop at a comma or a blank and call that a success.
            read (value, *, iostat=status) number
            if (status == 0 .and. verify(value, '-0123456789') == 0) then
                if (least <= number .and. number <= most) return
            end if
            write (wanted, '(a, i0, a, i0)') 'a whole number from ', least, ' to ', most
            call refuse(trim(wanted))
            number = least
        end function

        ! The upper-case options count in MiB.
        integer(int64) function bytes(least, most)
            integer(int64), intent(in) :: least, most
            integer(int64) :: unit

            unit = merge(mib, 1_int64, scan(option, 'SBRQ') > 0)
            bytes = number(least, most / unit) * unit
        end function

        real(real64) function fraction_of_one() result(x)
            integer :: status

            read (value, *, iostat=status) x
            if (status == 0 .and. verify(value, '.0123456789') == 0) then
                if (x <= 1) return
            end if
            call refuse('a number from 0.0 to 1.0')
            x = 0
        end function
    end function

    ! Past the last argument, the result is empty.
    function argument(i) result(text)
        integer, intent(in) :: i
        character(:), allocatable :: text
        integer :: length

        call get_command_argument(i, length=length)
        allocate (character(length) :: text)
        if (length > 0) call get_command_argument(i, text)
    end function
end module
