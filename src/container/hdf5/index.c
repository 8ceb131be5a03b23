// Validates the child's index, record by record.
#include "container/hdf5/index.h"

#include "base/cursor.h"
#include "container/hdf5/chunks.h"

typedef struct {
    Index index;
    Cursor cursor;
    Hdf5Image image;
    ChunkCache *cache;
    uint64_t unclaimed; // bytes of the file: datasets that overlap could make it seem any size
    // Of the present object:
    IndexObject *object;
    AttrVec attributes;
    VEC(Str) raw_attributes;
    StoredArray array; // `count` is 0 unless it is a dataset that can hold elements
    uint64_t sizes[WIRE_MAX_RANK];
    size_t swap_width;
    bool awaits_storage;
} Parser;

static Str take_text(Parser *parser) {
    return cursor_take(&parser->cursor, cursor_u32(&parser->cursor));
}

static const char *take_string(Parser *parser) {
    return text_copy(parser->index.arena, take_text(parser));
}

static bool require(Parser *parser, bool condition) {
    parser->cursor.failed |= !condition;
    return !parser->cursor.failed;
}

// ---- Attributes ----

// The count of `values` of this kind, if that many can be there.
static uint32_t take_count(Parser *parser, WireValues kind) {
    uint32_t count = cursor_u32(&parser->cursor);
    size_t most =
        kind == WIRE_NOTHING ? 0 : cursor_left(&parser->cursor) / (kind == WIRE_TEXTS ? 4 : 8);
    return require(parser, kind <= WIRE_TEXTS && count <= most) ? count : 0;
}

static Attr take_value(Parser *parser, WireValues kind) {
    Arena *arena = parser->index.arena;
    Cursor *cursor = &parser->cursor;
    switch (kind) {
    case WIRE_BOOLS:
        return attr_bool(cursor_u64(cursor) != 0);
    case WIRE_INTS:
        return attr_int(cursor_i64(cursor));
    case WIRE_UINTS:
        return attr_uint(arena, cursor_u64(cursor));
    case WIRE_FLOATS:
        return attr_float32((float)cursor_f64(cursor));
    case WIRE_DOUBLES:
        return attr_float(cursor_f64(cursor));
    case WIRE_TEXTS:
        return attr_text(take_string(parser));
    default: {
        Attr *path = NEW(arena, Attr);
        path->name = "reference";
        vec_push(parser->index.scratch, &parser->index.references,
                 (IndexReference){cursor_u64(cursor), path});
        return (Attr){.kind = NNL_MAP, .count = 1, .items = path};
    }
    }
}

static void take_attribute(Parser *parser) {
    const char *name = take_string(parser);
    bool is_list = cursor_u8(&parser->cursor);
    WireValues kind = cursor_u8(&parser->cursor);
    uint32_t count = take_count(parser, kind);
    Attr value = attr_null();
    Str raw = STR("");
    if (is_list && kind != WIRE_NOTHING) {
        Attr *items = NEW_ARRAY(parser->index.arena, Attr, count);
        for (uint32_t i = 0; i < count; i++) {
            items[i] = take_value(parser, kind);
        }
        value = (Attr){.kind = NNL_LIST, .count = count, .items = items};
    } else if (require(parser, count <= 1) && count == 1) {
        size_t start = parser->cursor.at + sizeof(uint32_t);
        value = take_value(parser, kind);
        raw = kind == WIRE_TEXTS ? str_slice(parser->cursor.bytes, start, parser->cursor.at) : raw;
    }
    vec_push(parser->index.scratch, &parser->raw_attributes, raw);
    vec_push(parser->index.scratch, &parser->attributes, attr_named(name, value));
}

// ---- Datasets ----

static void take_dataset(Parser *parser) {
    Cursor *cursor = &parser->cursor;
    Hdf5Node *node = &parser->object->node;
    uint8_t id = cursor_u8(cursor);
    parser->swap_width = cursor_u8(cursor);
    uint32_t item_size = cursor_u32(cursor);
    uint8_t rank = cursor_u8(cursor);
    if (!require(parser, id < DTYPE_COUNT && dtype_table[id].block_elements == 1 &&
                             (rank <= WIRE_MAX_RANK || rank == WIRE_NO_RANK) && !node->is_group &&
                             parser->array.rank < 0)) {
        return;
    }
    node->dtype = &dtype_table[id];
    require(parser, node->dtype->block_bytes == 0 || node->dtype->block_bytes == item_size);
    parser->array.rank = rank == WIRE_NO_RANK ? 0 : rank;
    int64_t sizes[WIRE_MAX_RANK];
    for (int axis = 0; axis < parser->array.rank; axis++) {
        parser->sizes[axis] = cursor_u64(cursor);
        sizes[axis] = (int64_t)parser->sizes[axis];
    }
    node->shape = shape_of_sizes(parser->index.arena, sizes, rank == WIRE_NO_RANK ? -1 : rank);
    parser->array.item_size = item_size;
    node->is_null = rank == WIRE_NO_RANK;
    parser->awaits_storage = true;
}

static void take_values(Parser *parser) {
    Arena *arena = parser->index.arena;
    Hdf5Node *node = &parser->object->node;
    WireValues kind = cursor_u8(&parser->cursor);
    uint32_t count = take_count(parser, kind);
    if (kind == WIRE_ADDRESSES && require(parser, count == 1)) {
        vec_push(parser->index.scratch, &parser->index.references,
                 (IndexReference){cursor_u64(&parser->cursor), .object = parser->object});
    }
    if (kind != WIRE_TEXTS) {
        node->absent = "it holds a reference";
        return;
    }
    if (!require(parser, node->dtype == DTYPE(STRING) && count == shape_count(node->shape))) {
        return;
    }
    const char **strings = NEW_ARRAY(arena, const char *, count);
    Str *raw = NEW_ARRAY(arena, Str, count);
    for (uint32_t i = 0; i < count; i++) {
        raw[i] = take_text(parser);
        strings[i] = text_copy(arena, raw[i]);
    }
    node->strings = strings;
    node->raw_strings = raw;
    node->absent = nullptr;
}

// The array, for a blob to keep.
static StoredArray lasting_array(Parser *parser) {
    Arena *arena = parser->index.arena;
    StoredArray array = parser->array;
    parser->cache = parser->cache ? parser->cache : cache_new(arena);
    array.cache = parser->cache;
    array.sizes = arena_copy(arena, parser->sizes, (size_t)array.rank, sizeof *array.sizes);
    return array;
}

static const char *take_chunked(Parser *parser, Blob *blob) {
    Cursor *cursor = &parser->cursor;
    uint64_t *sizes = NEW_ARRAY(parser->index.arena, uint64_t, (size_t)parser->array.rank);
    Chunking chunking = {sizes, .fill = take_text(parser)};
    for (int axis = 0; axis < parser->array.rank; axis++) {
        sizes[axis] = cursor_u32(cursor);
    }
    chunking.filters.count = cursor_u8(cursor);
    require(parser, chunking.filters.count <= WIRE_MAX_FILTERS);
    for (unsigned i = 0; !cursor->failed && i < chunking.filters.count; i++) {
        chunking.filters.items[i].id = cursor_u32(cursor);
        chunking.filters.items[i].parameter = cursor_u32(cursor);
    }
    chunking.places = cursor_take_items(cursor, cursor_u64(cursor), sizeof(WireChunk));
    if (cursor->failed || parser->array.count == 0) {
        return "its shape is empty or overflows";
    }
    StoredArray array = lasting_array(parser);
    return chunked_blob(parser->index.arena, &array, &chunking, &parser->unclaimed, blob);
}

static const char *take_indirect(Parser *parser, Blob *blob) {
    uint64_t bytes = parser->array.count * parser->array.item_size;
    if (bytes == 0 || parser->array.item_size > CHUNKED_MAX_ITEM) {
        return "its element type is not decoded";
    }
    if (bytes > limit_unpacked(parser->image.bytes.size)) {
        return "it would unpack to more than " LIMIT_UNPACK_WORDS;
    }
    StoredArray array = lasting_array(parser);
    *blob = indirect_blob(parser->index.arena, &array);
    return nullptr;
}

static void take_storage(Parser *parser, WireTag tag) {
    Arena *arena = parser->index.arena;
    Hdf5Node *node = &parser->object->node;
    int64_t bytes = size_multiply(shape_count(node->shape), (int64_t)parser->array.item_size);
    parser->array.count = bytes > 0 ? (uint64_t)shape_count(node->shape) : 0;
    bytes = bytes > 0 ? bytes : 0;
    node->absent = nullptr;
    if (tag == WIRE_CONTIGUOUS) {
        Blob file = blob_of(parser->image.bytes);
        node->blob = blob_slice(arena, file, cursor_u64(&parser->cursor), (uint64_t)bytes);
        if (node->blob.size > parser->unclaimed) {
            node->absent = "it overlaps other datasets";
        } else if (node->blob.size == (uint64_t)bytes) {
            parser->unclaimed -= node->blob.size;
        }
    } else if (tag == WIRE_COMPACT) {
        node->blob = blob_of(str_slice(take_text(parser), 0, (size_t)bytes));
    } else {
        node->absent = (tag == WIRE_CHUNKED ? take_chunked : take_indirect)(parser, &node->blob);
    }
    node->blob = blob_swap_bytes(arena, node->blob, parser->swap_width);
    require(parser, node->dtype != DTYPE(STRING));
}

// ---- Objects ----

static void take_link(Parser *parser, WireTag kind) {
    IndexLink link = {kind, take_string(parser)};
    link.order = cursor_i64(&parser->cursor);
    if (kind == WIRE_HARD_LINK) {
        link.address = cursor_u64(&parser->cursor);
    } else if (kind == WIRE_SOFT_LINK) {
        link.path = str(take_string(parser));
    }
    require(parser, parser->object->node.is_group);
    vec_push(parser->index.scratch, &parser->object->links, link);
}

static void finish_object(Parser *parser) {
    if (!parser->object) {
        return;
    }
    Hdf5Node *node = &parser->object->node;
    node->attributes =
        attr_map(parser->index.arena, parser->attributes.items, parser->attributes.count);
    node->raw_attributes = arena_copy(parser->index.arena, parser->raw_attributes.items,
                                      parser->raw_attributes.count, sizeof(Str));
    parser->attributes.count = parser->raw_attributes.count = 0;
    if (node->dtype == DTYPE(UNKNOWN) && parser->array.item_size == 2 &&
        attr_string_is(attr_get(&node->attributes, "dtype"), "bfloat16")) {
        node->dtype = DTYPE(BFLOAT16);
    }
}

static void begin_object(Parser *parser) {
    Index *index = &parser->index;
    uint64_t address = cursor_u64(&parser->cursor);
    IndexObject *object = NEW(index->scratch, IndexObject);
    object->node = hdf5_unreadable("it is neither a group nor a dataset");
    *map_slot_int(index->scratch, &index->objects, address) = object;
    index->root = index->root ? index->root : object;
    parser->object = object;
    parser->array = (StoredArray){parser->image, .address = address, .rank = -1};
}

static void take_record(Parser *parser, WireTag tag) {
    IndexObject *object = parser->object;
    bool awaits_storage = parser->awaits_storage;
    parser->awaits_storage = false;
    if (tag == WIRE_OBJECT) {
        finish_object(parser);
        begin_object(parser);
    } else if (tag == WIRE_FAULT) {
        vec_push(object ? parser->index.scratch : parser->index.arena,
                 object ? &object->faults : &parser->index.faults, take_string(parser));
    } else if (!require(parser, object)) {
        return;
    } else if (tag == WIRE_ATTRIBUTE) {
        take_attribute(parser);
    } else if (tag == WIRE_NAMED_TYPE) {
        object->is_named_type = true;
    } else if (tag == WIRE_GROUP && require(parser, parser->array.rank < 0)) {
        object->node.is_group = true;
        object->node.absent = nullptr;
    } else if (tag == WIRE_HARD_LINK || tag == WIRE_SOFT_LINK || tag == WIRE_OUTER_LINK) {
        take_link(parser, tag);
    } else if (tag == WIRE_DATASET) {
        take_dataset(parser);
    } else if (tag == WIRE_ABSENT) {
        object->node.absent = take_string(parser);
    } else if (tag == WIRE_VALUES && awaits_storage) {
        take_values(parser);
    } else if (require(parser, awaits_storage && (tag == WIRE_CONTIGUOUS || tag == WIRE_COMPACT ||
                                                  tag == WIRE_CHUNKED || tag == WIRE_INDIRECT))) {
        take_storage(parser, tag);
    }
}

const Hdf5Node *hdf5_index_parse(Arena *arena, Arena *nodes, Str bytes, Hdf5Image image,
                                 Error *error) {
    Parser parser = {
        {arena, nodes, arena_new(arena)}, {bytes}, image, .unclaimed = image.bytes.size};
    for (WireTag tag; (tag = cursor_u8(&parser.cursor)) != WIRE_END && !parser.cursor.failed;) {
        take_record(&parser, tag);
    }
    finish_object(&parser);
    Index *index = &parser.index;
    const Hdf5Node *root = nullptr;
    if (parser.cursor.failed) {
        error_set(error, "damaged HDF5 file: its structure makes no sense");
    } else if (index->root && index->root->node.is_group) {
        root = index_tree(index);
    } else {
        error_set(error, "the HDF5 file cannot be read: %s",
                  index->faults.count ? index->faults.items[0] : "it has no root group");
    }
    arena_free(index->scratch);
    return root;
}
