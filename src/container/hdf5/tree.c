// HDF5's links form any graph. This makes a tree of it, with each object under its first link.
#include <stdlib.h>

#include "base/number.h"
#include "container/hdf5/index.h"

#define MAX_LINK_HOPS 16

typedef struct {
    Hdf5Node *node;
    IndexObject *object;
    unsigned depth;
} Placed;

typedef struct {
    Hdf5Node *node;
    IndexObject *object; // of a hard link
    Str path;            // of a soft link
} Alias;

typedef struct {
    Index *index;
    VEC(Placed) groups;
    VEC(Alias) aliases;
} Tree;

static int compare_links(const void *left, const void *right) {
    const IndexLink *a = left;
    const IndexLink *b = right;
    return a->order != b->order ? ORDER(a->order, b->order)
                                : str_compare_natural(str(a->name), str(b->name));
}

static int compare_names(const void *left, const void *right) {
    return strcmp((*(const Hdf5Node *const *)left)->name, (*(const Hdf5Node *const *)right)->name);
}

// Gives the node what `content` holds, and keeps its place.
static void take_content(Hdf5Node *node, Hdf5Node content) {
    content.name = node->name;
    content.path = node->path;
    content.parent = node->parent;
    *node = content;
}

static void note_fault(Index *index, const Hdf5Node *node, const char *fault) {
    vec_push(index->arena, &index->faults,
             text_format(index->arena, "'/%.200s': %s", node->path, fault));
}

static void place(Tree *tree, Hdf5Node *node, IndexObject *object, unsigned depth) {
    take_content(node, object->node);
    object->placed = node;
    for (size_t i = 0; i < object->faults.count; i++) {
        note_fault(tree->index, node, object->faults.items[i]);
    }
    if (object->links.count > 0) {
        vec_push(tree->index->scratch, &tree->groups, (Placed){node, object, depth});
    }
}

static const char *join_path(Arena *arena, const char *folder, const char *name) {
    size_t length = strlen(folder);
    if (length == 0) {
        return name;
    }
    char *path = arena_alloc(arena, length + strlen(name) + 2, 1);
    stpcpy(stpcpy(stpcpy(path, folder), "/"), name);
    return path;
}

static void place_children(Tree *tree, Placed group) {
    Index *index = tree->index;
    IndexLink *links = group.object->links.items;
    size_t count = group.object->links.count;
    qsort(links, count, sizeof *links, compare_links);
    Hdf5Node *children = NEW_ARRAY(index->nodes, Hdf5Node, count);
    const Hdf5Node **by_name = NEW_ARRAY(index->nodes, const Hdf5Node *, count);
    uint32_t kept = 0;
    for (const IndexLink *link = links; link < links + count; link++) {
        IndexObject *object =
            link->kind == WIRE_HARD_LINK ? map_get_int(&index->objects, link->address) : nullptr;
        if (object && object->is_named_type) {
            continue;
        }
        Hdf5Node *node = &children[kept];
        by_name[kept++] = node;
        *node = hdf5_unreadable(link->kind == WIRE_OUTER_LINK
                                    ? "it is a link to another file, which is not followed"
                                    : "it is a link that leads nowhere");
        node->name = link->name;
        node->path = join_path(index->arena, group.node->path, link->name);
        node->parent = group.node;
        if (object && !object->placed) {
            place(tree, node, object, group.depth + 1);
        } else if (object || link->kind == WIRE_SOFT_LINK) {
            vec_push(index->scratch, &tree->aliases, (Alias){node, object, link->path});
        }
    }
    qsort(by_name, kept, sizeof *by_name, compare_names);
    group.node->child_count = kept;
    group.node->children = children;
    group.node->by_name = by_name;
}

static void resolve_references(const Index *index) {
    for (size_t i = 0; i < index->references.count; i++) {
        IndexReference reference = index->references.items[i];
        const IndexObject *target = map_get_int(&index->objects, reference.address);
        const char *path = target && target->placed ? target->placed->path : nullptr;
        if (path && reference.attribute) {
            *reference.attribute = attr_named("reference", attr_text(path));
        } else if (reference.object && reference.object->placed) {
            reference.object->placed->reference = path;
        }
    }
}

static void make_alias(Hdf5Node *node, const Hdf5Node *target) {
    target = target->same_as ? target->same_as : target;
    ((Hdf5Node *)target)->has_other_names = true;
    take_content(node, *target);
    node->same_as = target;
    node->child_count = 0;
}

// A soft link may lead through others, so each round can settle more of them.
static void resolve_aliases(Tree *tree, const Hdf5Node *root) {
    Map unsettled = {};
    for (size_t i = 0; i < tree->aliases.count; i++) {
        Alias *alias = &tree->aliases.items[i];
        *map_slot_int(tree->index->scratch, &unsettled, (uintptr_t)alias->node) = alias;
    }
    for (int round = 0; round < MAX_LINK_HOPS; round++) {
        for (size_t i = 0; i < tree->aliases.count; i++) {
            Alias alias = tree->aliases.items[i];
            if (alias.node->same_as) {
                continue;
            }
            const Hdf5Node *start = str_starts(alias.path, STR("/")) ? root : alias.node->parent;
            const Hdf5Node *target =
                alias.object ? alias.object->placed : hdf5_find(start, alias.path);
            if (target && (target->same_as || !map_get_int(&unsettled, (uintptr_t)target))) {
                make_alias(alias.node, target);
            }
        }
    }
}

const Hdf5Node *index_tree(Index *index) {
    Tree tree = {index};
    Hdf5Node *root = NEW(index->nodes, Hdf5Node);
    root->name = root->path = "";
    place(&tree, root, index->root, 0);
    for (size_t i = 0; i < tree.groups.count; i++) {
        Placed group = tree.groups.items[i];
        if (group.depth < LIMIT_DEPTH && strlen(group.node->path) < LIMIT_PATH) {
            place_children(&tree, group);
        } else {
            note_fault(index, group.node,
                       "what it holds is nested deeper than " THE_LIMIT_OF(
                           LIMIT_DEPTH) " groups, or " THE_LIMIT_OF(LIMIT_PATH) " bytes of path");
        }
    }
    resolve_references(index);
    resolve_aliases(&tree, root);
    root->faults = index->faults;
    return root;
}

// ---- Look-ups ----

static int compare_key(const void *key, const void *item) {
    Str a = *(const Str *)key;
    Str b = str((*(const Hdf5Node *const *)item)->name);
    int order = a.size > 0 ? memcmp(a.data, b.data, a.size < b.size ? a.size : b.size) : 0;
    return order ? order : ORDER(a.size, b.size);
}

const Hdf5Node *hdf5_child(const Hdf5Node *group, Str name) {
    group = group && group->same_as ? group->same_as : group;
    if (!group || group->child_count == 0) {
        return nullptr;
    }
    const Hdf5Node *const *found =
        bsearch(&name, group->by_name, group->child_count, sizeof *group->by_name, compare_key);
    return found ? *found : nullptr;
}

const Hdf5Node *hdf5_find(const Hdf5Node *group, Str path) {
    for (Str name; group && str_split(&path, '/', &name);) {
        group = name.size == 0 || str_is(name, ".") ? group : hdf5_child(group, name);
    }
    return group;
}
