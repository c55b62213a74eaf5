! The constants of the interface, for fixed and free source form.
      integer, parameter :: sion_main_version = 1
      integer, parameter :: sion_sub_version = 7
      integer, parameter :: sion_version_patchlevel = 6
      integer, parameter :: sion_fileformat_version = 5

      integer, parameter :: sion_success = 1

! Arguments of fsion_seek. A position is 8 bytes wide.
      integer, parameter :: sion_current_rank = -101
      integer, parameter :: sion_current_blk = -102
      integer, parameter :: sion_current_chunk = -102
      integer(selected_int_kind(18)), parameter :: sion_current_pos=-103
      integer, parameter :: sion_absolute_pos = -104
