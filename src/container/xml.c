#include "container/xml.h"

#include <expat.h>
#include <stdalign.h>

#include "base/limits.h"
#include "base/out.h"

#define BLOCK_BYTES (64 << 10)
#define FEED_BYTES (64 << 10)
#define PEEK_BYTES (1 << 20) // room for a licence in a comment before the root

// ---- A stack of memory, since what is dropped is always the newest ----

typedef struct Block {
    struct Block *next;
    char *begin, *end;
} Block;

typedef struct {
    Block *block;
    char *at;
} Mark;

typedef struct {
    XmlElement *element, *last_child;
    Mark before;
} Open;

typedef struct {
    Arena *arena;
    XML_Parser parser;
    Mark top;
    Open open[LIMIT_DEPTH];
    int depth; // how many elements are open
    bool in_leaf, root_only;
    Out text;
    XmlElement *root;
    int take_depth;
    XmlTake take;
    void *context;
    const char *refusal;
} Reader;

static Block *new_block(Arena *arena, size_t size, Block *next) {
    Block *block = NEW(arena, Block);
    char *room = arena_alloc(arena, size / sizeof(void *), sizeof(void *));
    *block = (Block){next, room, room + size};
    return block;
}

static void *push(Reader *reader, size_t size) {
    size = (size + alignof(void *) - 1) & -alignof(void *);
    Block *block = reader->top.block;
    if (size > (size_t)(block->end - reader->top.at)) {
        if (!block->next || size > (size_t)(block->next->end - block->next->begin)) {
            block->next =
                new_block(reader->arena, size > BLOCK_BYTES ? size : BLOCK_BYTES, block->next);
        }
        reader->top = (Mark){block->next, block->next->begin};
    }
    reader->top.at += size;
    return reader->top.at - size;
}

static Str push_text(Reader *reader, Str text) {
    char *copy = push(reader, text.size + 1);
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return (Str){copy, text.size};
}

// ---- Handlers. Expat may call one or two more after it was told to stop ----

static void stop(Reader *reader, const char *refusal) {
    reader->refusal = refusal;
    XML_SetElementHandler(reader->parser, NULL, NULL);
    XML_StopParser(reader->parser, XML_FALSE);
}

static void on_start(void *context, const char *tag, const char **pairs) {
    Reader *reader = context;
    if (reader->depth == LIMIT_DEPTH) {
        stop(reader, text_format(reader->arena, "elements are nested deeper than the limit of %d",
                                 LIMIT_DEPTH));
        return;
    }
    Mark before = reader->top;
    size_t count = 0;
    while (pairs[2 * count]) {
        count++;
    }
    XmlElement *element = push(reader, sizeof *element + count * sizeof(XmlAttribute));
    XmlAttribute *attributes = (XmlAttribute *)(element + 1);
    for (size_t i = 0; i < count; i++) {
        attributes[i].name = push_text(reader, str(pairs[2 * i])).data;
        attributes[i].value = push_text(reader, str(pairs[2 * i + 1]));
    }
    *element = (XmlElement){push_text(reader, str(tag)).data, attributes, count, STR(""),
                            reader->depth > 0 ? reader->open[reader->depth - 1].element : NULL};
    reader->root = reader->root ? reader->root : element;
    reader->open[reader->depth++] = (Open){element, NULL, before};
    reader->in_leaf = true;
    reader->text.size = 0;
    if (reader->root_only) {
        stop(reader, NULL);
    }
}

static void on_text(void *context, const char *text, int size) {
    Reader *reader = context;
    if (reader->in_leaf) {
        out_bytes(&reader->text, (Str){text, (size_t)size});
    }
}

static void on_end(void *context, const char *tag __attribute__((unused))) {
    Reader *reader = context;
    const Open *closed = &reader->open[--reader->depth];
    XmlElement *element = closed->element;
    if (reader->in_leaf && reader->text.size > 0) {
        element->text = push_text(reader, str_trim(out_str(&reader->text)));
    }
    reader->in_leaf = false;
    if (reader->depth == 0) {
        return;
    }
    if (reader->take && reader->depth == reader->take_depth &&
        reader->take(reader->context, element)) {
        reader->top = closed->before;
        return;
    }
    Open *parent = &reader->open[reader->depth - 1];
    *(parent->last_child ? &parent->last_child->next : &parent->element->first_child) = element;
    parent->last_child = element;
}

// Declared entities and default attributes are how a small document becomes a huge one.
static void on_doctype(void *context, const char *name __attribute__((unused)),
                       const char *system_id __attribute__((unused)),
                       const char *public_id __attribute__((unused)), int has_declarations) {
    Reader *reader = context;
    if (has_declarations && !reader->root_only) {
        stop(reader, "entities and other declarations in a DOCTYPE are not supported");
    }
}

// ---- Parsing ----

static void free_parser(void *parser) {
    XML_ParserFree(parser);
}

static Reader *reader_new(Arena *arena, Arena *working) {
    Reader *reader = NEW(working, Reader);
    reader->arena = arena;
    reader->text = out_to_memory(working);
    reader->top.block = new_block(arena, 256, NULL);
    reader->top.at = reader->top.block->begin;
    reader->parser = XML_ParserCreate(NULL);
    if (!reader->parser) {
        bail("out of memory");
    }
    arena_defer(working, free_parser, reader->parser);
    XML_SetUserData(reader->parser, reader);
    XML_SetElementHandler(reader->parser, on_start, on_end);
    XML_SetCharacterDataHandler(reader->parser, on_text);
    XML_SetStartDoctypeDeclHandler(reader->parser, on_doctype);
    return reader;
}

// Expat copies what it is given, so small pieces stay in the cache. It also scans an unfinished
// token again with each piece, so they grow while no token ends.
static bool feed(Reader *reader, Str bytes) {
    size_t at = 0;
    do {
        XML_Index done = XML_GetCurrentByteIndex(reader->parser);
        size_t unfinished = at - (done > 0 ? (size_t)done : 0);
        size_t size = FEED_BYTES + (unfinished < (1U << 28) ? unfinished : (1U << 28));
        Str piece = str_slice(bytes, at, at + size);
        at += piece.size;
        if (XML_Parse(reader->parser, piece.data, (int)piece.size, at == bytes.size) !=
            XML_STATUS_OK) {
            return false;
        }
    } while (at < bytes.size);
    return true;
}

static const char *cause_of_failure(const Reader *reader) {
    enum XML_Error code = XML_GetErrorCode(reader->parser);
    if (reader->refusal) {
        return reader->refusal;
    }
    if (reader->depth > 0 && (code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN ||
                              code == XML_ERROR_PARTIAL_CHAR)) {
        return text_format(reader->arena, "the file is cut off inside <%.100s>",
                           reader->open[reader->depth - 1].element->tag);
    }
    return text_format(reader->arena, "broken XML: %s", XML_ErrorString(code));
}

const XmlElement *xml_read(Arena *arena, Str bytes, int take_depth, XmlTake take, void *context,
                           Error *error) {
    Arena *working = arena_new(arena);
    Reader *reader = reader_new(arena, working);
    reader->take_depth = take_depth;
    reader->take = take;
    reader->context = context;
    const XmlElement *root = feed(reader, bytes) ? reader->root : NULL;
    if (!root) {
        error_set(error, "line %lu, column %lu: %s",
                  (unsigned long)XML_GetCurrentLineNumber(reader->parser),
                  (unsigned long)XML_GetCurrentColumnNumber(reader->parser) + 1,
                  cause_of_failure(reader));
    }
    arena_free(working);
    return root;
}

const XmlElement *xml_peek(Arena *arena, Str bytes) {
    bytes = str_slice(bytes, 0, PEEK_BYTES);
    bool is_utf16 = str_starts(bytes, STR("\xFF\xFE")) || str_starts(bytes, STR("\xFE\xFF"));
    if (!is_utf16) {
        // White space before the declaration is an error, but one for xml_read to report.
        bytes = str_trim(str_skip_bom(bytes));
    }
    if (!is_utf16 && !str_starts(bytes, STR("<"))) {
        return NULL;
    }
    Arena *working = arena_new(arena);
    Reader *reader = reader_new(arena, working);
    reader->root_only = true;
    feed(reader, bytes);
    const XmlElement *root = reader->root;
    arena_free(working);
    return root;
}

// ---- Looking at elements ----

const XmlElement *xml_child(const XmlElement *element, const char *tag) {
    xml_each(child, element) {
        if (xml_is(child, tag)) {
            return child;
        }
    }
    return NULL;
}

Str xml_attribute(const XmlElement *element, const char *name) {
    for (size_t i = 0; element && i < element->attribute_count; i++) {
        const XmlAttribute *attribute = &element->attributes[i];
        if (attribute->name[0] == name[0] && strcmp(attribute->name, name) == 0) {
            return attribute->value;
        }
    }
    return (Str){0};
}

int64_t xml_int(const XmlElement *element, const char *name, int64_t fallback) {
    int64_t value = 0;
    return str_to_int(str_trim(xml_attribute(element, name)), &value) ? value : fallback;
}
