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
    Out text; // each cell after a zero byte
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
    out_char(&table->text, '\0');
    return &table->text;
}

typedef struct {
    Str text;
    size_t width;
} Cell;

typedef struct {
    const char *next, *end;
    Out escaped;
    locale_t utf8;
} Cells;

// Chinese and Japanese characters take two columns, and combining marks none.
static size_t screen_width(Str text, locale_t utf8) {
    locale_t before = uselocale(utf8);
    size_t width = 0;
    while (text.size > 0) {
        int columns = wcwidth((wchar_t)utf8_next(&text));
        width += columns < 0 ? 1 : (size_t)columns;
    }
    uselocale(before);
    return width;
}

static Cell next_cell(Cells *cells) {
    const char *start = cells->next + 1, *at = start;
    while (*at >= ' ' && *at <= '~') {
        at++;
    }
    cells->next = at + (*at ? strlen(at) : 0);
    Str text = {start, (size_t)(cells->next - start)};
    if (!*at) {
        return (Cell){text, text.size};
    }
    cells->escaped.size = 0;
    out_printable(&cells->escaped, text);
    return (Cell){out_str(&cells->escaped), screen_width(out_str(&cells->escaped), cells->utf8)};
}

// A column with only a title has none.
static const size_t *column_widths(const Table *table, Cells cells) {
    size_t *widths = NEW_ARRAY(table->arena, size_t, table->column_count);
    size_t *titles = NEW_ARRAY(table->arena, size_t, table->column_count);
    for (size_t c = 0; c < table->column_count; c++) {
        titles[c] = next_cell(&cells).width;
    }
    for (size_t c = 0; cells.next < cells.end; c = c + 1 < table->column_count ? c + 1 : 0) {
        size_t width = next_cell(&cells).width;
        width = width < MAX_ALIGNED_WIDTH ? width : MAX_ALIGNED_WIDTH;
        width = width > 0 && width < titles[c] ? titles[c] : width;
        widths[c] = width > widths[c] ? width : widths[c];
    }
    return widths;
}

static void pad(Out *out, size_t count) {
    for (Str spaces = STR("                                "); count > 0;) {
        Str some = str_slice(spaces, 0, count);
        out_bytes(out, some);
        count -= some.size;
    }
}

static void free_locale(void *locale) {
    if (locale) {
        freelocale(locale);
    }
}

void table_print(Table *table, Out *out) {
    const char *text = out_terminated(&table->text);
    Cells cells = {text, text + table->text.size, out_to_memory(table->arena),
                   newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0)};
    arena_defer(table->arena, free_locale, cells.utf8);
    const size_t *widths = column_widths(table, cells);
    while (cells.next < cells.end) {
        // Spaces are owed until text follows them, so that no line ends with any.
        size_t owed = 0, shown = 0;
        for (size_t c = 0; c < table->column_count && cells.next < cells.end; c++) {
            Cell cell = next_cell(&cells);
            size_t spare = widths[c] > cell.width ? widths[c] - cell.width : 0;
            if (widths[c] > 0 && cell.text.size > 0) {
                pad(out, owed + (table->columns[c].right_aligned ? spare : 0));
                out_bytes(out, cell.text);
                owed = GAP + (table->columns[c].right_aligned ? 0 : spare);
                shown++;
            } else if (widths[c] > 0) {
                owed += GAP + spare;
            }
        }
        out_text(out, shown > 0 ? "\n" : "");
    }
}
