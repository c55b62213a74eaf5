! Like the converter of MP2C: fixed form and implicit interfaces, with
! literals and temporaries for the counts. Copies three.sion.
      program mp2c
      use checks
      implicit none
      include 'sion_f77.h'
      integer(i8) fsion_bytes_avail_in_block
      integer(i8) sizes(3), bytes, got, put
      integer ntasks, nfiles, fsblk, labels(3), in, out, task, eof, ierr
      character(1024) chunk

      call fsion_open('three.sion', 'br', ntasks, nfiles, sizes, fsblk,
     &                labels, in)
      call check(in .ge. 0 .and. ntasks .eq. 3, 'opens to read')
      call fsion_get_chunksizes(in, sizes, ierr)
      call fsion_open('copy.sion', 'bw', ntasks + 0, 1, sizes, fsblk,
     &                [0, 1, 2], out)
      do task = 0, ntasks - 1
        call fsion_seek(in, task, sion_current_blk, sion_current_pos,
     &                  ierr)
        call check(ierr .eq. sion_success, 'seeks to read')
        call fsion_seek(out, task, sion_current_chunk, sion_current_pos,
     &                  ierr)
        call check(ierr .eq. sion_success, 'seeks to write')
   10   call fsion_feof(in, eof)
        if (eof .eq. 0) then
          bytes = fsion_bytes_avail_in_block(in)
          call fsion_read(chunk, 1_i8, bytes, in, got)
          put = -1
          call fsion_write(chunk, 1_i8, got, out, put)
          call check(put .eq. bytes, 'all 8 bytes of the count are set')
          goto 10
        end if
      end do
      call fsion_close(in, ierr)
      call fsion_close(out, ierr)
      call check(ierr .eq. sion_success, 'closes')

      print '(a, 2(i0, "."), i0, a, i0)', 'Version ', sion_main_version,
     &  sion_sub_version, sion_version_patchlevel,
     &  '.*fileformat version ', sion_fileformat_version
      end
