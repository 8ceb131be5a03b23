#include "cli/table.h"

#include <locale.h>
#include <wchar.h>

#define GAP 2
// A longer cell pushes the rest of its row along, and does not widen every other row.
#define MAX_ALIGNED_WIDTH 80

struct Table {
    Arena *arena;
    const Column *columns;
    size_t column_count;
    Out text;
    VEC(size_t) starts;
};

Table *table_new(Arena *arena, const Column *columns, size_t column_count) {
    Table *table = NEW(arena, Table);
    *table = (Table){arena, arena_copy(arena, columns, column_count, sizeof *columns), column_count,
                     out_to_memory(arena)};
    for (size_t c = 0; c < column_count; c++) {
        out_text(table_cell(table), columns[c].title);
    }
    return table;
}

Out *table_cell(Table *table) {
    vec_push(table->arena, &table->starts, table->text.size);
    return &table->text;
}

// Chinese and Japanese characters take two columns, and combining marks none.
static size_t screen_width(Str text) {
    size_t width = 0;
    while (text.size > 0) {
        if ((signed char)text.data[0] >= 0) {
            text = (Str){text.data + 1, text.size - 1};
            width++;
        } else {
            int columns = wcwidth((wchar_t)utf8_next(&text));
            width += columns < 0 ? 1 : (size_t)columns;
        }
    }
    return width;
}

typedef struct {
    size_t end, width;
} Cell;

static void measure(Str printable, Cell *cells, size_t count) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    for (size_t i = 0; i < count; i++) {
        cells[i].width = screen_width(str_slice(printable, i ? cells[i - 1].end : 0, cells[i].end));
    }
    uselocale(before);
    if (utf8) {
        freelocale(utf8);
    }
}

static void pad(Out *out, size_t count) {
    for (Str spaces = STR("                                "); count > 0;) {
        Str some = str_slice(spaces, 0, count);
        out_bytes(out, some);
        count -= some.size;
    }
}

void table_print(Table *table, Out *out) {
    size_t count = table->starts.count, columns = table->column_count;
    Cell *cells = NEW_ARRAY(table->arena, Cell, count);
    Out printable = out_to_memory(table->arena);
    for (size_t i = 0; i < count; i++) {
        size_t end = i + 1 < count ? table->starts.items[i + 1] : table->text.size;
        out_printable(&printable, str_slice(out_str(&table->text), table->starts.items[i], end));
        cells[i].end = printable.size;
    }
    measure(out_str(&printable), cells, count);

    size_t *widths = NEW_ARRAY(table->arena, size_t, columns);
    for (size_t i = columns; i < count; i++) {
        size_t c = i % columns;
        size_t width = cells[i].width < MAX_ALIGNED_WIDTH ? cells[i].width : MAX_ALIGNED_WIDTH;
        width = width > 0 && width < cells[c].width ? cells[c].width : width;
        widths[c] = width > widths[c] ? width : widths[c];
    }
    // Spaces are owed until text follows them, so that no line ends with any.
    for (size_t i = 0, owed = 0; i < count && count > columns; i++) {
        size_t c = i % columns;
        size_t spare = widths[c] > cells[i].width ? widths[c] - cells[i].width : 0;
        Str text = str_slice(out_str(&printable), i ? cells[i - 1].end : 0, cells[i].end);
        if (widths[c] > 0 && text.size > 0) {
            pad(out, owed + (table->columns[c].right_aligned ? spare : 0));
            out_bytes(out, text);
            owed = GAP + (table->columns[c].right_aligned ? 0 : spare);
        } else if (widths[c] > 0) {
            owed += GAP + spare;
        }
        if (c == columns - 1 || i == count - 1) {
            out_char(out, '\n');
            owed = 0;
        }
    }
}
