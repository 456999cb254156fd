/* A preloaded library that logs the functions that a process enters, the files that it opens and the programs
 * that it starts. KERNELGATE_TRACE names the log, which trace_log.py reads.
 *
 * An entry is a letter, the process's id, and two texts that each end with a zero. Each is appended as it
 * happens, so a crash or `_exit` loses nothing. A process that cannot log is ended, since its test would
 * otherwise seem to use less than it does.
 */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PATH 4096
#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static char log_path[PATH];
static int started;

static void append(char kind, pid_t process, const char *first, const char *second) {
    int error = errno;
    char entry[strlen(first) + strlen(second) + 32];
    int size = sprintf(entry, "%c%d %s%c%s", kind, process, first, 0, second) + 1;
    int file = syscall(SYS_openat, AT_FDCWD, log_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0 || syscall(SYS_write, file, entry, size) != size) _exit(125);
    syscall(SYS_close, file);
    errno = error;
}

static void link_target(const char *link, char *target) {
    ssize_t size = readlink(link, target, PATH - 1);
    target[size < 0 ? 0 : size] = 0;
}

/* Log the program and its arguments. Other libraries' constructors may call in before ours has run. */
__attribute__((constructor)) static int start(void) {
    if (started) return *log_path;
    started = 1;
    const char *path = getenv("KERNELGATE_TRACE");
    if (!path) return 0;
    static char program[PATH], arguments[1 << 17];
    int error = errno, file = syscall(SYS_openat, AT_FDCWD, "/proc/self/cmdline", O_RDONLY);
    for (ssize_t i = syscall(SYS_read, file, arguments, sizeof arguments - 1); i-- > 0;)
        if (!arguments[i]) arguments[i] = ' ';
    syscall(SYS_close, file);
    strncpy(log_path, path, PATH - 1);
    link_target("/proc/self/exe", program);
    append('S', getpid(), program, arguments);
    errno = error;
    return 1;
}

/* Functions. `-finstrument-functions` makes each call the hook, which does nothing in the C library. */

#define SLOTS (1 << 18)
static uintptr_t entered[SLOTS];

static int log_if_inside(struct dl_phdr_info *module, size_t size, void *address) {
    uintptr_t offset = (uintptr_t)address - module->dlpi_addr;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum; part++)
        if (part->p_type == PT_LOAD && offset - part->p_vaddr < part->p_memsz) {
            char path[PATH] = "", number[24];
            if (!realpath(*module->dlpi_name ? module->dlpi_name : "/proc/self/exe", path)) return 0;
            sprintf(number, "%lx", (unsigned long)offset);
            append('F', 0, path, number);
            return 1;
        }
    return 0;
}

static void __attribute__((noinline)) enter(uintptr_t address) {
    int error = errno;
    if (start() && !dl_iterate_phdr(log_if_inside, (void *)address)) append('U', 0, "", "");
    errno = error;
}

void __cyg_profile_func_enter(void *function, void *caller) {
    /* `function` may be the address of a stub in another module. */
    uintptr_t address = (uintptr_t)__builtin_return_address(0) - 1, slot = address * 0x9E3779B1u >> 8;
    for (int tries = 0; tries < 64; tries++) {
        uintptr_t empty = 0, *held = &entered[slot++ % SLOTS];
        if (__atomic_load_n(held, __ATOMIC_RELAXED) == address) return;
        if (!*held && __atomic_compare_exchange_n(held, &empty, address, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) break;
    }
    enter(address);
}

static int log_module(struct dl_phdr_info *module, size_t size, void *unused) {
    char path[PATH];
    const char *name = module->dlpi_name;
    if (strncmp(name, "/lib", 4) && strncmp(name, "/usr/lib", 8) && realpath(name, path)) append('M', 0, path, "");
    return 0;
}

/* A plugin may be loaded and never entered. Wrapping `dlopen` would change the folders that it searches. */
__attribute__((destructor)) static void log_modules(void) {
    if (start()) dl_iterate_phdr(log_module, NULL);
}

/* The next library may be loaded at the same addresses. */
int dlclose(void *library) {
    log_modules();
    int result = NEXT(dlclose)(library);
    for (int slot = 0; slot < SLOTS; slot++)
        if (entered[slot]) entered[slot] = 0;
    return result;
}

/* Files */

static void use(char kind, int folder, const char *path) {
    if (!path || !start()) return;
    if (!strncmp(path, "/usr/include/", 13) || !strncmp(path, "/usr/lib/", 9)) return; /* Most of a build's log. */
    int error = errno;
    char link[40] = "/proc/self/cwd", from[PATH] = "";
    if (folder != AT_FDCWD) sprintf(link, "/proc/self/fd/%d", folder);
    if (*path != '/') link_target(link, from);
    append(kind, getpid(), from, path);
    errno = error;
}

static void opened(int folder, const char *path, int flags) {
    if (flags & O_DIRECTORY) use('L', folder, path);
    else if ((flags & O_ACCMODE) != O_WRONLY && !(flags & O_TRUNC)) use('R', folder, path);
    if ((flags & O_ACCMODE) != O_RDONLY) use('W', folder, path);
}

static int flags_of(const char *mode) {
    return (strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY) | (*mode == 'w' ? O_TRUNC : 0);
}

#define LAST(type, after) ({ va_list rest; va_start(rest, after); type last = va_arg(rest, type); va_end(rest); last; })
#define OPENERS(bits) \
    int open##bits(const char *path, int flags, ...) { \
        return opened(AT_FDCWD, path, flags), NEXT(open##bits)(path, flags, LAST(int, flags)); \
    } \
    int openat##bits(int folder, const char *path, int flags, ...) { \
        return opened(folder, path, flags), NEXT(openat##bits)(folder, path, flags, LAST(int, flags)); \
    } \
    int __open##bits##_2(const char *path, int flags) { return open##bits(path, flags, 0); } \
    int __openat##bits##_2(int folder, const char *path, int flags) { return openat##bits(folder, path, flags, 0); } \
    FILE *fopen##bits(const char *path, const char *mode) { \
        return opened(AT_FDCWD, path, flags_of(mode)), NEXT(fopen##bits)(path, mode); \
    } \
    FILE *freopen##bits(const char *path, const char *mode, FILE *file) { \
        return opened(AT_FDCWD, path, flags_of(mode)), NEXT(freopen##bits)(path, mode, file); \
    }
OPENERS()
OPENERS(64)

DIR *opendir(const char *path) { return use('L', AT_FDCWD, path), NEXT(opendir)(path); }
int creat(const char *path, mode_t mode) { return use('W', AT_FDCWD, path), NEXT(creat)(path, mode); }
int rename(const char *from, const char *to) { return renameat(AT_FDCWD, from, AT_FDCWD, to); }
int renameat(int from_folder, const char *from, int folder, const char *to) {
    return renameat2(from_folder, from, folder, to, 0);
}
int renameat2(int from_folder, const char *from, int folder, const char *to, unsigned flags) {
    use('R', from_folder, from);
    use('W', folder, to);
    return syscall(SYS_renameat2, from_folder, from, folder, to, flags);
}

/* Programs. One that is started (X) and neither fails to (N) nor logs its start (S) was not watched. */

static void starting(pid_t process, const char *program) {
    if (start()) append('X', process, program, "");
}

static int failed(int result) {
    if (start()) append('N', getpid(), "", "");
    return result;
}

int execve(const char *path, char *const argv[], char *const env[]) {
    return starting(getpid(), path), failed(NEXT(execve)(path, argv, env));
}
int execvpe(const char *name, char *const argv[], char *const env[]) {
    return starting(getpid(), name), failed(NEXT(execvpe)(name, argv, env));
}
int fexecve(int file, char *const argv[], char *const env[]) {
    return starting(getpid(), ""), failed(NEXT(fexecve)(file, argv, env));
}
int execv(const char *path, char *const argv[]) { return execve(path, argv, environ); }
int execvp(const char *name, char *const argv[]) { return execvpe(name, argv, environ); }

#define EXEC_LIST(name, run, env) \
    int name(const char *path, const char *first, ...) { \
        va_list rest; \
        int count = 1; \
        for (va_start(rest, first); va_arg(rest, char *);) count++; \
        va_end(rest); \
        char *argv[count + 1]; \
        argv[0] = (char *)first; \
        va_start(rest, first); \
        for (int i = 1; i <= count; i++) argv[i] = va_arg(rest, char *); \
        char **variables = env; \
        va_end(rest); \
        return run(path, argv, variables); \
    }
EXEC_LIST(execl, execve, environ)
EXEC_LIST(execlp, execvpe, environ)
EXEC_LIST(execle, execve, va_arg(rest, char **))

#define SPAWN(name) \
    int name(pid_t *out, const char *path, const posix_spawn_file_actions_t *actions, \
             const posix_spawnattr_t *attributes, char *const argv[], char *const env[]) { \
        pid_t child; \
        int error = NEXT(name)(&child, path, actions, attributes, argv, env); \
        if (!error) starting(child, path); \
        if (!error && out) *out = child; \
        return error; \
    }
SPAWN(posix_spawn)
SPAWN(posix_spawnp)

/* These start a shell without a call that can be seen. It is watched if it gets our variables. */
static void starting_shell(void) {
    Dl_info self;
    const char *preloaded = getenv("LD_PRELOAD");
    dladdr(&started, &self);
    if (start() && !(getenv("KERNELGATE_TRACE") && preloaded && strstr(preloaded, self.dli_fname)))
        append('U', 0, "", "");
}

int system(const char *command) { return starting_shell(), NEXT(system)(command); }
FILE *popen(const char *command, const char *mode) { return starting_shell(), NEXT(popen)(command, mode); }
