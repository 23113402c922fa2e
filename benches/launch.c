/* launch REPORT COMMAND...
 *
 * Runs COMMAND, writes its wall time in seconds and its peak resident memory in bytes to REPORT,
 * and exits as it did. A child's peak includes the memory of the process that forked it, so that
 * process has to be smaller than Python. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#define MAXRSS_UNIT 1L
#else
#define MAXRSS_UNIT 1024L
#endif

enum { LAUNCH_FAILED = 127, SIGNAL_BASE = 128 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static int fail(const char *what) {
    perror(what);
    return LAUNCH_FAILED;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("usage: launch REPORT COMMAND...\n", stderr);
        return LAUNCH_FAILED;
    }
    double start = now();
    pid_t child = fork();
    if (child < 0) return fail("fork");
    if (child == 0) {
        execvp(argv[2], argv + 2);
        _exit(fail(argv[2]));
    }
    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) < 0) return fail("wait4");
    double seconds = now() - start;

    FILE *report = fopen(argv[1], "w");
    if (!report) return fail(argv[1]);
    fprintf(report, "%f %ld\n", seconds, usage.ru_maxrss * MAXRSS_UNIT);
    if (fclose(report)) return fail(argv[1]);
    return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_BASE + WTERMSIG(status);
}
