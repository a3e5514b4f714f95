#include "wrappers/process.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_CANNOT_RUN = 127, STATUS_SIGNALLED = 128, LARGEST_STREAM = 1 << 30 };

bool process_verbose;

static word_list leftovers;
static const char *half_made;
static int kept_input = -1;
static volatile sig_atomic_t child, interruption, has_leftovers;

static void die_of(int signal_number)
{
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void on_interrupt(int signal_number)
{
    interruption = signal_number;
    if (child > 0)
        kill(child, signal_number);
    else if (!has_leftovers)
        die_of(signal_number);
}

static void catch_interrupts(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction action;
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaction(signals[i], &(struct sigaction){.sa_handler = on_interrupt}, NULL);
    }
    signal(SIGCHLD, SIG_DFL);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void finish(int status)
{
    vector_each (path, &leftovers)
        nftw(*path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    if (half_made)
        unlink(half_made);
    if (fflush(stdout))
        status = !fail("cannot write the output: %m");
    if (interruption)
        die_of(interruption);
    _exit(status);
}

static void expect_leftovers(void)
{
    has_leftovers = true;
    catch_interrupts();
}

void remove_at_exit(const char *path)
{
    expect_leftovers();
    vector_push(&leftovers, path);
}

void remove_if_interrupted(const char *path)
{
    expect_leftovers();
    half_made = path;
}

static const char *scratch_folder(void)
{
    static const char *folder;
    const char *places[] = {getenv("TMPDIR"), "/tmp", "."};
    expect_leftovers();
    for (size_t i = 0; !folder && i < COUNT_OF(places); i++) {
        const char *place = places[i] ? realpath(places[i], NULL) : NULL;
        if (place && (folder = mkdtemp(string_format("%s/taut-XXXXXX", place))))
            remove_at_exit(folder);
    }
    return folder;
}

char *scratch_path(const char *name)
{
    static unsigned serial;
    const char *folder = scratch_folder();
    if (!folder)
        return NULL;
    char *own = string_format("%s/%u", folder, serial++);
    return mkdir(own, 0700) ? NULL : string_format("%s/%s", own, name);
}

char *scratch_file(const char *name, const char *contents)
{
    char *path = scratch_path(name);
    return path && file_write(path, contents, strlen(contents)) ? path : NULL;
}

bool process_keep_input(void)
{
    char block[1 << 16];
    kept_input = memfd_create("input", MFD_CLOEXEC);
    for (ssize_t got; (got = read(STDIN_FILENO, block, sizeof block));)
        if (got < 0 || write(kept_input, block, got) != got)
            return fail("cannot read standard input: %m");
    return true;
}

static void redirect(int from, int to)
{
    if (from >= 0)
        dup2(from, to);
}

static _Noreturn void become(const struct process *process, int output, int errors)
{
    has_leftovers = false;
    if (kept_input >= 0)
        lseek(kept_input, 0, SEEK_SET);
    redirect(kept_input, STDIN_FILENO);
    redirect(output, STDOUT_FILENO);
    redirect(errors, STDERR_FILENO);
    vector_each (setting, &process->environment)
        putenv((char *)*setting);
    word_list words = process->words;
    vector_push(&words, NULL);
    execvp(words.items[0], (char **)words.items);
    fail("cannot run %s: %m", words.items[0]);
    _exit(STATUS_CANNOT_RUN);
}

/* Files in memory, not pipes: nobody has to drain them while the process runs. */
static int open_collector(const text_buffer *text)
{
    return text ? memfd_create("stream", MFD_CLOEXEC) : -1;
}

static void collect(int collector, text_buffer *text)
{
    if (!text)
        return;
    struct stat status;
    size_t size = fstat(collector, &status) ? 0 : status.st_size;
    size = size < LARGEST_STREAM ? size : LARGEST_STREAM;
    vector_reserve(text, size + 1);
    ssize_t got = pread(collector, text->items, size, 0);
    text->count = got > 0 ? got : 0;
    text->items[text->count] = '\0';
    close(collector);
}

static int await_child(void)
{
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return EXIT_FAILURE;
    return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNALLED + WTERMSIG(status);
}

int process_run(const struct process *process)
{
    if (process_verbose)
        fprintf(stderr, "%s: %s%s%s\n", message_speaker, words_join(&process->environment),
                process->environment.count ? " " : "", words_join(&process->words));
    catch_interrupts();
    if (interruption)
        finish(EXIT_FAILURE);
    int output = open_collector(process->output), errors = open_collector(process->errors);
    child = fork();
    if (child == 0)
        become(process, output, errors);
    int status = child > 0 ? await_child() : !fail("cannot start a process: %m");
    child = 0;
    collect(output, process->output);
    collect(errors, process->errors);
    if (interruption)
        finish(EXIT_FAILURE);
    return status;
}
