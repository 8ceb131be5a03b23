#include "server/library.h"

#include <pthread.h>
#include <time.h>
#include <unistd.h>

enum { WATCH_MILLISECONDS = 150, LONGEST_RETRY_MILLISECONDS = 2400 };

typedef struct {
    const char *path;
    int descriptor; // of an upload; else negative
    const Model *merged, *sources[2];
} Origin;

typedef struct Document {
    Library *library;
    Arena *arena; // holds only the document and its name
    Origin origin;
    uint32_t file;
    pthread_t thread;
    int pause; // in milliseconds, until its thread looks again
    // The rest is under the library's lock.
    struct Document *next;
    Stage stage;
    Error error;
    Snapshot *snapshot;
    uint32_t model;
    bool is_followed, is_closed;
} Document;

struct Library {
    LibraryOptions options;
    pthread_mutex_t lock;
    pthread_cond_t news;
    Document *first, **end; // closed ones stay listed, so the list only grows
    uint32_t revision, file_count, model_count;
    bool is_interrupted;
};

static struct timespec deadline_in(int milliseconds) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    int64_t nanoseconds = time.tv_nsec + milliseconds * INT64_C(1000000);
    return (struct timespec){time.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

// With the lock held. False once there is no point in waiting.
static bool wait_for_news(Library *library, const struct timespec *deadline) {
    return !library->is_interrupted &&
           pthread_cond_timedwait(&library->news, &library->lock, deadline) == 0;
}

// With the lock held.
static void announce(Library *library) {
    library->revision++;
    pthread_cond_broadcast(&library->news);
}

// ---- A document's thread ----

// A snapshot, if given, replaces the present one.
static void publish(Document *document, Stage stage, Snapshot *snapshot, const char *problem) {
    Library *library = document->library;
    pthread_mutex_lock(&library->lock);
    Snapshot *replaced = snapshot ? document->snapshot : nullptr;
    if (snapshot || stage != document->stage || strcmp(problem, document->error.message) != 0) {
        announce(library);
    }
    if (snapshot) {
        document->snapshot = snapshot;
        document->model = library->model_count++;
    }
    document->stage = stage;
    error_set(&document->error, "%s", problem);
    pthread_mutex_unlock(&library->lock);
    snapshot_release(replaced);
}

typedef struct {
    Document *document;
    Snapshot *snapshot;
} Reading;

static Snapshot *open_origin(const Origin *origin, Error *error) {
    if (origin->merged) {
        return snapshot_borrow(origin->merged, origin->sources, error);
    }
    return origin->descriptor < 0
               ? snapshot_open(origin->path, error)
               : snapshot_open_descriptor(origin->descriptor, origin->path, error);
}

static bool read_and_prepare(void *context, Error *error) {
    Reading *reading = context;
    Document *document = reading->document;
    const Origin *origin = &document->origin;
    if (origin->merged && document->snapshot) {
        return fail(error, "run the comparison again");
    }
    reading->snapshot = open_origin(origin, error);
    const LibraryOptions *options = &document->library->options;
    if (!reading->snapshot || !options->accept(reading->snapshot, options->context, error)) {
        return false;
    }
    if (!document->snapshot) {
        publish(document, STAGE_PREPARING, nullptr, "");
    } else if (snapshot_has_writer(reading->snapshot)) {
        return fail(error, "a program still has it open for writing");
    } else {
        // A writer that cannot be seen gets the time to show itself by another change.
        usleep(WATCH_MILLISECONDS * 1000);
    }
    options->prepare(reading->snapshot, options->context);
    return true;
}

static void read_document(Document *document) {
    Reading reading = {document};
    Error error;
    bool is_read = guard_run(read_and_prepare, &reading, &error);
    if (is_read && !snapshot_changed(reading.snapshot)) {
        document->pause = WATCH_MILLISECONDS;
        publish(document, STAGE_READY, reading.snapshot, "");
        return;
    }
    snapshot_release(reading.snapshot);
    // A file that has opened before is probably being written, and is tried again.
    Stage stage = is_read || document->snapshot ? STAGE_CHANGED : STAGE_FAILED;
    if (document->pause < LONGEST_RETRY_MILLISECONDS) {
        document->pause *= 2;
    }
    publish(document, stage, nullptr, is_read ? "" : error.message);
}

// Waits until the file is to be read again. False if the document is closed instead.
static bool wait_for_change(Document *document) {
    Library *library = document->library;
    for (;;) {
        pthread_mutex_lock(&library->lock);
        struct timespec deadline = deadline_in(document->pause);
        while (!document->is_closed && wait_for_news(library, &deadline)) {
        }
        bool is_over = document->is_closed || library->is_interrupted;
        bool is_changed = document->stage == STAGE_CHANGED;
        bool is_watched = document->is_followed && document->stage == STAGE_READY;
        pthread_mutex_unlock(&library->lock);
        if (is_over || is_changed) {
            return !is_over;
        }
        if (is_watched) {
            library_verify(library, document->snapshot);
        }
    }
}

static void *tend_document(void *context) {
    Document *document = context;
    do {
        read_document(document);
    } while (wait_for_change(document));

    pthread_mutex_lock(&document->library->lock);
    Snapshot *snapshot = document->snapshot;
    document->snapshot = nullptr;
    pthread_mutex_unlock(&document->library->lock);
    snapshot_release(snapshot);
    if (document->origin.descriptor >= 0) {
        close(document->origin.descriptor);
    }
    return nullptr;
}

// ---- The list ----

void library_interrupt(Library *library) {
    pthread_mutex_lock(&library->lock);
    library->is_interrupted = true;
    pthread_cond_broadcast(&library->news);
    pthread_mutex_unlock(&library->lock);
}

static void library_free(void *resource) {
    Library *library = resource;
    library_interrupt(library);
    for (Document *document = library->first; document; document = document->next) {
        pthread_join(document->thread, nullptr);
    }
    for (Document *document = library->first, *next; document; document = next) {
        next = document->next;
        arena_free(document->arena);
    }
    pthread_cond_destroy(&library->news);
    pthread_mutex_destroy(&library->lock);
}

Library *library_new(Arena *arena, LibraryOptions options) {
    Library *library = NEW(arena, Library);
    library->options = options;
    library->end = &library->first;
    pthread_mutex_init(&library->lock, nullptr);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&library->news, &monotonic);
    pthread_condattr_destroy(&monotonic);
    arena_defer(arena, library_free, library);
    return library;
}

static uint32_t add_document(Library *library, Origin origin) {
    Arena *arena = arena_new(nullptr);
    if (!arena) {
        bail("out of memory");
    }
    Document *document = NEW(arena, Document);
    origin.path = arena_copy(arena, origin.path, strlen(origin.path) + 1, 1);
    *document = (Document){.library = library,
                           .arena = arena,
                           .origin = origin,
                           .pause = WATCH_MILLISECONDS,
                           .model = NNL_NONE,
                           .is_followed = library->options.watch};
    pthread_mutex_lock(&library->lock);
    uint32_t file = document->file = library->file_count++;
    int failure = pthread_create(&document->thread, nullptr, tend_document, document);
    if (!failure) {
        *library->end = document;
        library->end = &document->next;
        announce(library);
    }
    pthread_mutex_unlock(&library->lock);
    if (failure) {
        arena_free(arena);
        bail("cannot start a thread: %s", strerror(failure));
    }
    return file;
}

uint32_t library_add_path(Library *library, const char *path) {
    return add_document(library, (Origin){path, -1});
}

uint32_t library_add_descriptor(Library *library, int descriptor, const char *name) {
    return add_document(library, (Origin){name, descriptor});
}

uint32_t library_add_merged(Library *library, const Model *model, const Model *const sources[2]) {
    return add_document(library, (Origin){model->path, -1, model, {sources[0], sources[1]}});
}

bool library_remove(Library *library, uint32_t file) {
    pthread_mutex_lock(&library->lock);
    Document *document = library->first;
    while (document && (document->file != file || document->is_closed)) {
        document = document->next;
    }
    if (document) {
        document->is_closed = true;
        announce(library);
    }
    pthread_mutex_unlock(&library->lock);
    return document != nullptr;
}

// Allocating may bail, so each document is copied under the lock and listed outside it.
static LibraryState copy_state(Arena *arena, Library *library) {
    pthread_mutex_lock(&library->lock);
    LibraryState state = {library->revision};
    for (const Document *document = library->first; document; document = document->next) {
        if (document->is_closed) {
            continue;
        }
        FileState file = {document->file, nullptr, document->stage, document->model};
        Error error = document->error;
        pthread_mutex_unlock(&library->lock);
        file.name = text_copy(arena, str(document->origin.path));
        file.error = error.message[0] ? text_copy(arena, str(error.message)) : nullptr;
        vec_push(arena, &state.files, file);
        pthread_mutex_lock(&library->lock);
    }
    pthread_mutex_unlock(&library->lock);
    return state;
}

LibraryState library_state(Arena *arena, Library *library, uint32_t known, int milliseconds) {
    struct timespec deadline = deadline_in(milliseconds);
    pthread_mutex_lock(&library->lock);
    while (library->revision == known && wait_for_news(library, &deadline)) {
    }
    pthread_mutex_unlock(&library->lock);
    return copy_state(arena, library);
}

static bool any_before(const Library *library, Stage stage) {
    const Document *document = library->first;
    while (document && (document->is_closed || document->stage >= stage)) {
        document = document->next;
    }
    return document != nullptr;
}

LibraryState library_await(Arena *arena, Library *library, Stage stage, int milliseconds) {
    struct timespec deadline = deadline_in(milliseconds);
    pthread_mutex_lock(&library->lock);
    while (any_before(library, stage) && wait_for_news(library, &deadline)) {
    }
    pthread_mutex_unlock(&library->lock);
    return copy_state(arena, library);
}

static void release_held(void *slot) {
    snapshot_release(*(Snapshot **)slot);
}

Snapshot *library_hold(Arena *arena, Library *library, uint32_t model) {
    Snapshot **held = NEW(arena, Snapshot *);
    arena_defer(arena, release_held, held);
    pthread_mutex_lock(&library->lock);
    for (Document *document = library->first; document; document = document->next) {
        if (document->snapshot && !document->is_closed && document->model == model) {
            *held = snapshot_hold(document->snapshot);
        }
    }
    pthread_mutex_unlock(&library->lock);
    return *held;
}

bool library_verify(Library *library, const Snapshot *snapshot) {
    if (!snapshot_changed(snapshot)) {
        return true;
    }
    pthread_mutex_lock(&library->lock);
    for (Document *document = library->first; document; document = document->next) {
        if (document->snapshot == snapshot && document->stage == STAGE_READY) {
            document->stage = STAGE_CHANGED;
            document->is_followed = true;
            announce(library);
        }
    }
    pthread_mutex_unlock(&library->lock);
    return false;
}
