/* Preloaded into a process, kills it just before its Nth change to the file system. N is $KILL_AT. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_int left;

__attribute__((constructor)) static void arm(void) {
    left = atoi(getenv("KILL_AT"));
    unsetenv("LD_PRELOAD"); /* The programs that it starts are spared. */
}

static void count(void) {
    if (atomic_fetch_sub(&left, 1) == 1) kill(getpid(), SIGKILL);
}

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

ssize_t write(int file, const void *bytes, size_t size) {
    struct stat facts;
    if (fstat(file, &facts) == 0 && S_ISREG(facts.st_mode)) count();
    return REAL(write)(file, bytes, size);
}

int rename(const char *from, const char *to) { return count(), REAL(rename)(from, to); }
int unlink(const char *path) { return count(), REAL(unlink)(path); }
int mkdir(const char *path, mode_t mode) { return count(), REAL(mkdir)(path, mode); }
int rmdir(const char *path) { return count(), REAL(rmdir)(path); }
