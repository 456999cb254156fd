/* The part of layer.c that notes the text of programs, for programs.py.
 *
 * The file HASH holds one's options, a zero and its source. The empty file HASH.KERNEL says that it launched that
 * kernel, HASH. that it was built, and `unseen` that some program's text is not known.
 */

static char programs[2048]; /* The folder; empty if nothing is recorded. */

static int create(const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", programs, name);
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static int mark(const char *name) {
    int file = create(name);
    return file < 0 ? errno == EEXIST : !close(file);
}

static int save_program(handle program, const char *kernel) {
    handle devices[MOST];
    size_t options = 0, source = 0;
    if (next->get_program_info(program, PROGRAM_DEVICES, sizeof devices, devices, NULL) ||
        next->get_program_build_info(program, devices[0], BUILD_OPTIONS, 0, NULL, &options) ||
        next->get_program_info(program, PROGRAM_SOURCE, 0, NULL, &source) || !options || source < 2)
        return 0;
    char name[512], *text = malloc(options + source);
    int saved = text && !next->get_program_build_info(program, devices[0], BUILD_OPTIONS, options, text, NULL) &&
                !next->get_program_info(program, PROGRAM_SOURCE, source, text + options, NULL);
    if (saved) {
        size_t size = options + source - 1;
        unsigned long long hash = 0xcbf29ce484222325; /* FNV-1a */
        for (size_t i = 0; i < size; i++) hash = (hash ^ (unsigned char)text[i]) * 0x100000001b3;
        snprintf(name, sizeof name, "%016llx", hash);
        int file = create(name);
        saved = file < 0 ? errno == EEXIST : write(file, text, size) == (ssize_t)size;
        if (file >= 0) close(file);
        snprintf(name, sizeof name, "%016llx.%s", hash, kernel);
        saved = saved && mark(name);
    }
    free(text);
    return saved;
}

static void note_program(handle program, const char *kernel) {
    if (*programs && !(program && save_program(program, kernel))) mark("unseen");
}

static int32_t build_program(handle program, uint32_t count, const handle *devices, const char *options,
                             void *notify, void *data) {
    int32_t error = next->build_program(program, count, devices, options, notify, data);
    note_program(error || notify ? NULL : program, "");
    return error;
}

static int32_t compile_program(handle program, uint32_t count, const handle *devices, const char *options,
                               uint32_t headers, const handle *header_list, const char **names, void *notify,
                               void *data) {
    note_program(NULL, "");
    return next->compile_program(program, count, devices, options, headers, header_list, names, notify, data);
}
