#include "server/snapshot.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "api/owner.h"

typedef struct Derived {
    Snapshot *snapshot;
    Derive derive;
    uint32_t key;
    pthread_mutex_t making;
    const void *context;
    bool is_made;
    Arena *arena;
    void *result;
    struct Derived *next, *made_before;
} Derived;

struct Snapshot {
    const Model *model;
    const Model *sources[2]; // of a borrowed model
    void *mapping;
    size_t mapping_size;
    atomic_uint holders;
    pthread_mutex_t lock; // for the two lists
    Derived *asked, *made_last;
};

static Snapshot *snapshot_new(Error *error) {
    Snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot) {
        error_set(error, "out of memory");
        return nullptr;
    }
    atomic_init(&snapshot->holders, 1);
    pthread_mutex_init(&snapshot->lock, nullptr);
    return snapshot;
}

static Snapshot *adopt(Snapshot *snapshot, const Model *model) {
    if (!model) {
        snapshot_release(snapshot);
        return nullptr;
    }
    snapshot->model = model;
    return snapshot;
}

Snapshot *snapshot_open(const char *path, Error *error) {
    Snapshot *snapshot = snapshot_new(error);
    return snapshot ? adopt(snapshot, nnl_open(path, error)) : nullptr;
}

Snapshot *snapshot_open_descriptor(int descriptor, const char *name, Error *error) {
    Snapshot *snapshot = snapshot_new(error);
    if (!snapshot) {
        return nullptr;
    }
    struct stat status;
    if (fstat(descriptor, &status) != 0 || status.st_size == 0) {
        return adopt(snapshot, nnl_open_memory("", 0, name, error));
    }
    void *mapping = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (mapping == MAP_FAILED) {
        error_set(error, "%s: %s", name, strerror(errno));
        return adopt(snapshot, nullptr);
    }
    snapshot->mapping = mapping;
    snapshot->mapping_size = status.st_size;
    return adopt(snapshot, nnl_open_memory(mapping, status.st_size, name, error));
}

Snapshot *snapshot_borrow(const Model *model, const Model *const sources[2], Error *error) {
    Snapshot *snapshot = snapshot_new(error);
    if (snapshot) {
        snapshot->model = model;
        memcpy(snapshot->sources, sources, sizeof snapshot->sources);
    }
    return snapshot;
}

Snapshot *snapshot_hold(Snapshot *snapshot) {
    atomic_fetch_add(&snapshot->holders, 1);
    return snapshot;
}

void snapshot_release(Snapshot *snapshot) {
    if (!snapshot || atomic_fetch_sub(&snapshot->holders, 1) > 1) {
        return;
    }
    // Latest first, because one result may use those that were made before it.
    for (Derived *derived = snapshot->made_last; derived; derived = derived->made_before) {
        arena_free(derived->arena);
    }
    for (Derived *derived = snapshot->asked, *next; derived; derived = next) {
        next = derived->next;
        pthread_mutex_destroy(&derived->making);
        free(derived);
    }
    if (!snapshot->sources[0]) {
        nnl_close(snapshot->model);
    }
    if (snapshot->mapping) {
        munmap(snapshot->mapping, snapshot->mapping_size);
    }
    pthread_mutex_destroy(&snapshot->lock);
    free(snapshot);
}

const Model *snapshot_model(const Snapshot *snapshot) {
    return snapshot->model;
}

bool snapshot_changed(const Snapshot *snapshot) {
    const Model *const *sources = snapshot->sources;
    return sources[0] ? nnl_changed(sources[0]) || nnl_changed(sources[1])
                      : nnl_changed(snapshot->model);
}

bool snapshot_has_writer(const Snapshot *snapshot) {
    return disk_has_writer(snapshot->model->owner->files);
}

static Derived *find_or_add(Snapshot *snapshot, Derive derive, uint32_t key) {
    pthread_mutex_lock(&snapshot->lock);
    Derived *derived = snapshot->asked;
    while (derived && (derived->derive != derive || derived->key != key)) {
        derived = derived->next;
    }
    Derived *fresh = derived ? nullptr : malloc(sizeof *fresh);
    if (fresh) {
        derived = fresh;
        *derived = (Derived){snapshot, derive, key, .next = snapshot->asked};
        pthread_mutex_init(&derived->making, nullptr);
        snapshot->asked = derived;
    }
    pthread_mutex_unlock(&snapshot->lock);
    return derived;
}

static bool run_derive(void *context, Error *error) {
    (void)error;
    Derived *derived = context;
    derived->result =
        derived->derive(derived->arena, derived->snapshot, derived->key, derived->context);
    return true;
}

// Has its own guard, so that no bail passes the caller's lock.
static bool make(Derived *derived, Error *error) {
    derived->arena = arena_new(nullptr);
    if (!derived->arena) {
        return fail(error, "out of memory");
    }
    if (!guard_run(run_derive, derived, error)) {
        arena_free(derived->arena);
        return false;
    }
    Snapshot *snapshot = derived->snapshot;
    pthread_mutex_lock(&snapshot->lock);
    derived->made_before = snapshot->made_last;
    snapshot->made_last = derived;
    pthread_mutex_unlock(&snapshot->lock);
    derived->is_made = true;
    return true;
}

void *snapshot_derived(Snapshot *snapshot, Derive derive, uint32_t key, const void *context) {
    Derived *derived = find_or_add(snapshot, derive, key);
    if (!derived) {
        bail("out of memory");
    }
    Error error;
    pthread_mutex_lock(&derived->making);
    derived->context = context;
    bool is_made = derived->is_made || make(derived, &error);
    pthread_mutex_unlock(&derived->making);
    if (!is_made) {
        bail("%s", error.message);
    }
    return derived->result;
}
