/* The program's trace file. */
#include "sion_debug.h"

#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

#include "api/call.h"

/* Under the process's lock. */
static FILE *trace;
static int trace_mask;

static int close_trace(void)
{
    FILE *file = trace;
    trace = NULL;
    trace_mask = 0;
    if (!file)
        return 0;
    bool standard = file == stdout || file == stderr;
    return (standard ? fflush(file) : fclose(file)) ? fail_errno(NULL, "write the trace") : 0;
}

static int open_trace(const char *path)
{
    int fd =
        avoid_standard_descriptors(open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666));
    trace = fd < 0 ? NULL : fdopen(fd, "a");
    int err = trace ? 0 : fail_errno(path, "open the trace");
    if (err && fd >= 0)
        (void)close(fd); /* it was not used */
    return err;
}

static void report_any(int err)
{
    if (err)
        call_report(NULL, NULL, SION_NOT_SUCCESS, false);
}

void sion_debug_on(int mask, const char *filename)
{
    process_lock();
    int err = close_trace();
    if (!filename || !*filename || !strcmp(filename, "stderr"))
        trace = stderr;
    else if (!strcmp(filename, "stdout"))
        trace = stdout;
    else
        err = first_error(err, open_trace(filename));
    trace_mask = trace ? mask : 0;
    process_unlock();
    report_any(err);
}

void sion_dclose(void)
{
    process_lock();
    int err = close_trace();
    process_unlock();
    report_any(err);
}

void sion_debug_off(void)
{
    sion_dclose();
}

int sion_isdebug(void)
{
    process_lock();
    int mask = trace_mask;
    process_unlock();
    return mask;
}

FILE *sion_get_dfile(void)
{
    process_lock();
    FILE *file = trace;
    process_unlock();
    return file;
}

/* These always succeed for their callers: a trace is not worth failing a program for. */
static __attribute__((format(printf, 4, 0))) void print(int mask, const char *function, int rank,
                                                        const char *format, va_list arguments)
{
    process_lock();
    if (format && (mask & trace_mask)) {
        if (function)
            (void)fprintf(trace, "%s, rank %d: ", function, rank);
        (void)vfprintf(trace, format, arguments);
        (void)fflush(trace);
    }
    process_unlock();
}

int sion_dprintf(int mask, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print(mask, NULL, 0, format, arguments);
    va_end(arguments);
    return SION_SUCCESS;
}

int sion_dprintfp(int mask, const char *function, int rank, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print(mask, function, rank, format, arguments);
    va_end(arguments);
    return SION_SUCCESS;
}

int _sion_debug_init(void)
{
    return SION_SUCCESS;
}

int _sion_debug_set_query_thread_num_function(int (*get_thread_num)(void))
{
    (void)get_thread_num;
    return SION_SUCCESS;
}
