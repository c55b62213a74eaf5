! The constants of the interface, for fixed and free source form.
      integer, parameter :: sion_main_version = 1
      integer, parameter :: sion_sub_version = 7
      integer, parameter :: sion_version_patchlevel = 6
      integer, parameter :: sion_fileformat_version = 5
      integer, parameter :: libsion_version = 102

      integer, parameter :: sion_success = 1

! Arguments of fsion_seek. A position is 8 bytes wide.
      integer, parameter :: sion_current_rank = -101
      integer, parameter :: sion_current_blk = -102
      integer, parameter :: sion_current_chunk = -102
      integer(selected_int_kind(18)), parameter :: sion_current_pos=-103
      integer, parameter :: sion_absolute_pos = -104

! Arrays and lists. The type of a record of n bytes is -n.
      integer, parameter :: sion_max_dims = 8
      integer, parameter :: sion_type_int8 = 257
      integer, parameter :: sion_type_int16 = 258
      integer, parameter :: sion_type_int32 = 260
      integer, parameter :: sion_type_int64 = 264
      integer, parameter :: sion_type_uint8 = 513
      integer, parameter :: sion_type_uint16 = 514
      integer, parameter :: sion_type_uint32 = 516
      integer, parameter :: sion_type_uint64 = 520
      integer, parameter :: sion_type_float32 = 772
      integer, parameter :: sion_type_float64 = 776
      integer, parameter :: sion_type_complex64 = 1032
      integer, parameter :: sion_type_complex128 = 1040
      integer, parameter :: sion_type_text = 1281
      integer, parameter :: sion_type_bool = 1537

! Results of fsion_series_restart and fsion_series_due.
      integer, parameter :: sion_series_empty = -2
      integer, parameter :: sion_due_not = 0
      integer, parameter :: sion_due_now = 1
      integer, parameter :: sion_due_last = 2

! Results of fsion_last_cause.
      integer, parameter :: sion_cause_none = 0
      integer, parameter :: sion_cause_usage = 1
      integer, parameter :: sion_cause_not_found = 2
      integer, parameter :: sion_cause_unclosed = 3
      integer, parameter :: sion_cause_damaged = 4
      integer, parameter :: sion_cause_too_new = 5
      integer, parameter :: sion_cause_permission = 6
      integer, parameter :: sion_cause_no_space = 7
      integer, parameter :: sion_cause_no_memory = 8
      integer, parameter :: sion_cause_io = 9
      integer, parameter :: sion_cause_rejected = 10
