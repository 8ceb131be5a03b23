#include "container/hdf5/chunk_index.h"

#include "container/hdf5/sandbox.h"

#define MAX_TREE_DEPTH 32
#define BLOCK_PREFIX 6 // a signature, a version and a type

enum { INDEX_SINGLE = 1, INDEX_IMPLICIT, INDEX_FIXED_ARRAY, INDEX_GROWING_ARRAY, INDEX_TREE };
enum { LAYOUT_SINGLE_IS_FILTERED = 2 };

typedef struct {
    Driver *driver;
    ChunkTable *table;
    size_t entry_size; // of a chunk's address, and its size and mask if it is filtered
    unsigned page_bits;
    int slowest_axis; // arrays number chunks as if this axis came first
} Lister;

// ---- Entries ----

// `position` counts chunks along each axis. Those outside a dataset that has shrunk are dropped.
static bool put_at(const Lister *lister, const uint64_t *position, uint64_t address, uint64_t size,
                   uint32_t skipped) {
    ChunkTable *table = lister->table;
    uint64_t index = 0;
    for (int axis = 0; axis < table->rank; axis++) {
        uint64_t along = chunks_in(table->sizes[axis], table->chunk_sizes[axis]);
        if (position[axis] >= along) {
            return true;
        }
        index = index * along + position[axis];
    }
    if (address == HADDR_UNDEF) {
        return true;
    }
    if (size == 0 || size > UINT32_MAX || table->places[index].size > 0) {
        return false;
    }
    table->places[index] = (WireChunk){address, (uint32_t)size, skipped};
    if (++table->found % 4096 == 0) {
        sandbox_progress(0);
    }
    return true;
}

static void position_of(const Lister *lister, uint64_t number, uint64_t *position) {
    const ChunkTable *table = lister->table;
    for (int axis = table->rank - 1; axis >= 0; axis--) {
        uint64_t along = chunks_in(table->max_sizes[axis], table->chunk_sizes[axis]);
        if (axis != lister->slowest_axis && along > 0) {
            position[axis] = number % along;
            number /= along;
        }
    }
    position[lister->slowest_axis] = number;
}

static bool put_entry(const Lister *lister, Cursor entry, const uint64_t *position) {
    uint64_t address = cursor_address(&entry, lister->driver);
    bool is_filtered = lister->table->is_filtered;
    uint64_t size =
        is_filtered ? cursor_sized(&entry, cursor_left(&entry) - 4) : lister->table->chunk_bytes;
    uint32_t skipped = is_filtered ? cursor_u32(&entry) : 0;
    return !entry.failed && put_at(lister, position, address, size, skipped);
}

// ---- Arrays ----

static bool put_entries(const Lister *lister, Cursor *block, uint64_t first, uint64_t count) {
    for (uint64_t i = 0; i < count; i++) {
        uint64_t position[H5S_MAX_RANK] = {};
        position_of(lister, first + i, position);
        if (!put_entry(lister, (Cursor){cursor_take(block, lister->entry_size)}, position)) {
            return false;
        }
    }
    return !block->failed;
}

static uint64_t pages_of(const Lister *lister, uint64_t count) {
    uint64_t page = (uint64_t)1 << lister->page_bits;
    return count > page ? chunks_in(count, page) : 0;
}

typedef struct {
    uint64_t address;
    Str signature;
    uint64_t prefix_size;
    uint64_t first, count; // entries
    Str written_pages;     // a bit for each page from `first_bit` on, highest first
    uint64_t first_bit;
} DataBlock;

// A large block keeps its entries in pages after it, each with a checksum.
static bool put_data_block(const Lister *lister, DataBlock data) {
    uint64_t pages = pages_of(lister, data.count);
    if (data.address == HADDR_UNDEF) {
        return true;
    }
    if (pages == 0) {
        uint64_t size = data.prefix_size + data.count * lister->entry_size;
        Cursor block = checked_block(lister->driver, data.address, size, data.signature);
        cursor_take(&block, data.prefix_size - data.signature.size);
        return put_entries(lister, &block, data.first, data.count);
    }
    uint64_t address = data.address + data.prefix_size + CHECKSUM_BYTES;
    for (uint64_t page = 0, bit = data.first_bit; page < pages; page++, bit++) {
        uint64_t done = page << lister->page_bits;
        uint64_t count = page + 1 < pages ? (uint64_t)1 << lister->page_bits : data.count - done;
        if (bit / 8 >= data.written_pages.size) {
            return false;
        }
        if (data.written_pages.data[bit / 8] & 0x80 >> bit % 8) {
            Cursor block =
                checked_block(lister->driver, address, count * lister->entry_size, STR(""));
            if (!put_entries(lister, &block, data.first + done, count)) {
                return false;
            }
        }
        address += count * lister->entry_size + CHECKSUM_BYTES;
    }
    return true;
}

static bool list_fixed_array(Lister *lister, uint64_t address) {
    Driver *driver = lister->driver;
    Cursor head =
        checked_block(driver, address,
                      BLOCK_PREFIX + 2 + driver->length_bytes + driver->address_bytes, STR("FAHD"));
    cursor_u16(&head);
    lister->entry_size = cursor_u8(&head);
    lister->page_bits = cursor_u8(&head) % 64;
    DataBlock data = {.signature = STR("FADB"), .count = cursor_sized(&head, driver->length_bytes)};
    data.address = cursor_address(&head, driver);
    size_t bitmap_at = BLOCK_PREFIX + driver->address_bytes;
    data.prefix_size = bitmap_at + chunks_in(pages_of(lister, data.count), 8);
    if (data.prefix_size > bitmap_at) {
        Cursor prefix = checked_block(driver, data.address, data.prefix_size, data.signature);
        data.written_pages = prefix.failed ? STR("") : str_slice(prefix.bytes, bitmap_at, SIZE_MAX);
    }
    return !head.failed && put_data_block(lister, data);
}

static unsigned log2_of(uint64_t value) {
    return 63U - (unsigned)__builtin_clzll(value | 1);
}

// Entries lie in the index block, then in levels of ever more and ever larger data blocks. The
// index block lists the first levels' blocks itself, and for each later level a block that does.
static bool list_growing_array(Lister *lister, uint64_t address) {
    Driver *driver = lister->driver;
    size_t width = driver->address_bytes;
    Cursor head = checked_block(driver, address,
                                BLOCK_PREFIX + 6 + 6 * driver->length_bytes + width, STR("EAHD"));
    cursor_u16(&head);
    lister->entry_size = cursor_u8(&head);
    unsigned count_bits = cursor_u8(&head);
    unsigned own_entries = cursor_u8(&head);
    unsigned least_entries = cursor_u8(&head);
    unsigned least_blocks = cursor_u8(&head);
    lister->page_bits = cursor_u8(&head) % 64;
    cursor_take(&head, 6 * driver->length_bytes);
    address = cursor_address(&head, driver);
    unsigned levels = 1 + count_bits - log2_of(least_entries);
    unsigned own_levels = 2 * log2_of(least_blocks);
    if (head.failed || levels > 64 || own_levels > levels || address == HADDR_UNDEF) {
        return !head.failed && address == HADDR_UNDEF;
    }
    uint64_t size = BLOCK_PREFIX + width + own_entries * lister->entry_size +
                    (2 * (least_blocks - 1) + levels - own_levels) * width;
    Cursor index = checked_block(driver, address, size, STR("EAIB"));
    cursor_take(&index, 2 + width);
    DataBlock data = {0, STR("EADB"), BLOCK_PREFIX + width + chunks_in(count_bits, 8), own_entries};
    bool is_sound = put_entries(lister, &index, 0, own_entries);
    for (unsigned level = 0; is_sound && level < levels; level++) {
        uint64_t blocks = (uint64_t)1 << level / 2;
        data.count = (uint64_t)least_entries << (level + 1) / 2;
        uint64_t pages = pages_of(lister, data.count);
        uint64_t end = data.first + blocks * data.count;
        Cursor secondary = {STR("")};
        address = level < own_levels ? HADDR_UNDEF : cursor_address(&index, driver);
        if (address != HADDR_UNDEF) {
            uint64_t bitmap_size = blocks * chunks_in(pages, 8);
            secondary = checked_block(driver, address,
                                      data.prefix_size + bitmap_size + blocks * width, STR("EASB"));
            cursor_take(&secondary, data.prefix_size - secondary.at);
            data.written_pages = cursor_take(&secondary, bitmap_size);
        }
        Cursor *list = level < own_levels ? &index : &secondary;
        for (uint64_t i = 0; is_sound && i < blocks && cursor_left(list) > 0; i++) {
            data.address = cursor_address(list, driver);
            data.first_bit = i * pages;
            is_sound = put_data_block(lister, data);
            data.first += data.count;
        }
        is_sound = is_sound && !list->failed;
        data.first = end;
    }
    return is_sound;
}

// ---- Trees ----

static bool list_old_node(const Lister *lister, uint64_t address, unsigned above) {
    const ChunkTable *table = lister->table;
    Cursor node = {driver_view(lister->driver, address)};
    bool is_sound = str_is(cursor_take(&node, 5), "TREE\1");
    unsigned level = cursor_u8(&node);
    unsigned count = cursor_u16(&node);
    cursor_take(&node, 2 * lister->driver->address_bytes);
    is_sound = is_sound && level < above;
    for (unsigned i = 0; is_sound && i < count; i++) {
        uint32_t size = cursor_u32(&node);
        uint32_t skipped = cursor_u32(&node);
        uint64_t position[H5S_MAX_RANK];
        for (int axis = 0; axis < table->rank; axis++) {
            uint64_t start = cursor_u64(&node);
            position[axis] = start / table->chunk_sizes[axis];
            is_sound = is_sound && (level > 0 || start % table->chunk_sizes[axis] == 0);
        }
        cursor_u64(&node);
        address = cursor_address(&node, lister->driver);
        is_sound = is_sound && !node.failed &&
                   (level > 0 ? list_old_node(lister, address, level)
                              : put_at(lister, position, address, size, skipped));
    }
    return is_sound && !node.failed;
}

typedef struct {
    size_t record_size;
    size_t count_width;                  // of a child's number of records
    size_t total_widths[MAX_TREE_DEPTH]; // of the number below a child at each depth
} TreeShape;

static bool list_node(const Lister *lister, const TreeShape *shape, uint64_t address,
                      uint64_t count, unsigned depth) {
    Driver *driver = lister->driver;
    size_t total_width = depth > 0 ? shape->total_widths[depth - 1] : 0;
    uint64_t children = depth > 0 ? count + 1 : 0;
    uint64_t size = BLOCK_PREFIX + count * shape->record_size +
                    children * (driver->address_bytes + shape->count_width + total_width);
    Cursor node = checked_block(driver, address, size, depth > 0 ? STR("BTIN") : STR("BTLF"));
    cursor_u16(&node);
    for (uint64_t i = 0; i < count && !node.failed; i++) {
        Cursor entry = {cursor_take(&node, lister->entry_size)};
        uint64_t position[H5S_MAX_RANK];
        for (int axis = 0; axis < lister->table->rank; axis++) {
            position[axis] = cursor_u64(&node);
        }
        node.failed |= !put_entry(lister, entry, position);
    }
    for (uint64_t i = 0; i < children && !node.failed; i++) {
        address = cursor_address(&node, driver);
        count = cursor_sized(&node, shape->count_width);
        cursor_take(&node, total_width);
        node.failed |= !list_node(lister, shape, address, count, depth - 1);
    }
    return !node.failed;
}

static bool list_tree(Lister *lister, uint64_t address) {
    Driver *driver = lister->driver;
    Cursor head = checked_block(driver, address,
                                BLOCK_PREFIX + 12 + driver->address_bytes + driver->length_bytes,
                                STR("BTHD"));
    cursor_u16(&head);
    uint64_t room = cursor_u32(&head) - BLOCK_PREFIX - CHECKSUM_BYTES;
    TreeShape shape = {cursor_u16(&head)};
    unsigned depth = cursor_u16(&head);
    cursor_u16(&head);
    address = cursor_address(&head, driver);
    uint64_t count = cursor_u16(&head);
    size_t position_size = (size_t)lister->table->rank * sizeof(uint64_t);
    if (head.failed || depth >= MAX_TREE_DEPTH || shape.record_size <= position_size) {
        return false;
    }
    lister->entry_size = shape.record_size - position_size;
    // Each count is as wide as the most that it can be.
    uint64_t most = room / shape.record_size;
    shape.count_width = log2_of(most) / 8 + 1;
    for (unsigned level = 1; level < depth; level++) {
        size_t pointer = driver->address_bytes + shape.count_width + shape.total_widths[level - 1];
        uint64_t records = (room - pointer) / (shape.record_size + pointer);
        most = (records + 1) * most + records;
        shape.total_widths[level] = log2_of(most) / 8 + 1;
    }
    return address == HADDR_UNDEF || list_node(lister, &shape, address, count, depth);
}

// ---- The layout message ----

static bool list_implicit(const Lister *lister, uint64_t address) {
    const ChunkTable *table = lister->table;
    uint64_t position[H5S_MAX_RANK] = {};
    for (uint64_t number = 0; address <= lister->driver->image.bytes.size; number++) {
        position_of(lister, number, position);
        if (position[0] >= chunks_in(table->sizes[0], table->chunk_sizes[0])) {
            return true;
        }
        if (!put_at(lister, position, address, table->chunk_bytes, 0)) {
            return false;
        }
        address += table->chunk_bytes;
    }
    return false;
}

static bool list_new(Lister *lister, Cursor *layout) {
    static const uint8_t parameter_bytes[] = {
        [INDEX_FIXED_ARRAY] = 1, [INDEX_GROWING_ARRAY] = 5, [INDEX_TREE] = 6};
    unsigned flags = cursor_u8(layout);
    unsigned sizes = cursor_u8(layout);
    cursor_take_items(layout, sizes, cursor_u8(layout));
    unsigned kind = cursor_u8(layout);
    bool has_size = kind == INDEX_SINGLE && flags & LAYOUT_SINGLE_IS_FILTERED;
    uint64_t size =
        has_size ? cursor_sized(layout, lister->driver->length_bytes) : lister->table->chunk_bytes;
    uint32_t skipped = has_size ? cursor_u32(layout) : 0;
    cursor_take(layout, kind <= INDEX_TREE ? parameter_bytes[kind] : UINT64_MAX);
    uint64_t address = cursor_address(layout, lister->driver);
    if (layout->failed || address == HADDR_UNDEF) {
        return !layout->failed;
    }
    for (int axis = 0; kind == INDEX_GROWING_ARRAY && axis < lister->table->rank; axis++) {
        bool is_unlimited = lister->table->max_sizes[axis] == H5S_UNLIMITED;
        lister->slowest_axis = is_unlimited ? axis : lister->slowest_axis;
    }
    const uint64_t origin[H5S_MAX_RANK] = {};
    return kind == INDEX_SINGLE          ? put_at(lister, origin, address, size, skipped)
           : kind == INDEX_IMPLICIT      ? list_implicit(lister, address)
           : kind == INDEX_FIXED_ARRAY   ? list_fixed_array(lister, address)
           : kind == INDEX_GROWING_ARRAY ? list_growing_array(lister, address)
                                         : kind == INDEX_TREE && list_tree(lister, address);
}

bool chunk_index_read(Driver *driver, Str layout, ChunkTable *table) {
    Lister lister = {driver, table};
    Cursor cursor = {layout};
    unsigned version = cursor_u8(&cursor);
    cursor_take(&cursor, version < 3 ? 7 : version == 3 ? 2 : 1);
    if (version > 3) {
        return list_new(&lister, &cursor);
    }
    uint64_t address = cursor_address(&cursor, driver);
    return !cursor.failed &&
           (address == HADDR_UNDEF || list_old_node(&lister, address, MAX_TREE_DEPTH));
}
