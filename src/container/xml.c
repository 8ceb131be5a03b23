#include "container/xml.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <pthread.h>

#include "base/limits.h"
#include "base/out.h"

#if LIBXML_VERSION >= 21200
#define LIBXML_ERROR const xmlError
#else
#define LIBXML_ERROR xmlError
#endif

#define BLOCK_BYTES (64 << 10)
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
    xmlParserCtxt *parser;
    Str unread;
    int skipped_lines;
    // Since the last start tag or text: how many pieces were read, and how often `="` was in them.
    size_t pieces, assignments;
    char last_symbol;
    Mark top;
    Open open[LIMIT_DEPTH];
    int depth; // how many elements are open
    bool in_leaf, root_only, failed;
    Out text;
    XmlElement *root;
    int take_depth;
    XmlTake take;
    void *context;
    Error *error;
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

// ---- Handlers ----

// Keeps the first cause, and ends the input so that the parser winds up.
static void give_up(Reader *reader, int line, int column, const char *cause) {
    if (!reader->failed) {
        error_set(reader->error, "line %d, column %d: %s", line + reader->skipped_lines, column,
                  cause);
    }
    reader->failed = true;
    reader->unread = STR("");
}

static void refuse(Reader *reader, const char *cause) {
    give_up(reader, xmlSAX2GetLineNumber(reader->parser), xmlSAX2GetColumnNumber(reader->parser),
            cause);
}

static const char *full_name(const Reader *reader, const xmlChar *prefix, const xmlChar *name) {
    const xmlChar *full = prefix ? xmlDictQLookup(reader->parser->dict, prefix, name) : nullptr;
    return (const char *)(full ? full : name);
}

// Each attribute is five pointers: name, prefix, namespace, and the two ends of its value.
static void on_start(void *context, const xmlChar *tag, const xmlChar *prefix,
                     [[maybe_unused]] const xmlChar *uri, [[maybe_unused]] int namespace_count,
                     [[maybe_unused]] const xmlChar **namespaces, int count,
                     [[maybe_unused]] int defaulted, const xmlChar **fields) {
    Reader *reader = context;
    if (reader->depth == LIMIT_DEPTH) {
        refuse(reader, text_format(reader->arena, "elements are nested deeper than the limit of %d",
                                   LIMIT_DEPTH));
    }
    if (reader->parser->nsNr > 2 * LIMIT_DEPTH) { // it searches them for every tag
        refuse(reader, text_format(reader->arena, "there are more than the limit of %d namespaces",
                                   LIMIT_DEPTH));
    }
    if (reader->failed) {
        xmlStopParser(reader->parser);
        return;
    }
    Mark before = reader->top;
    XmlElement *element = push(reader, sizeof *element + (size_t)count * sizeof(XmlAttribute));
    XmlAttribute *attributes = (XmlAttribute *)(element + 1);
    for (int i = 0; i < count; i++, fields += 5) {
        Str value = {(const char *)fields[3], (size_t)(fields[4] - fields[3])};
        attributes[i] =
            (XmlAttribute){full_name(reader, fields[1], fields[0]), push_text(reader, value)};
    }
    *element = (XmlElement){full_name(reader, prefix, tag), attributes, (size_t)count, STR(""),
                            reader->depth > 0 ? reader->open[reader->depth - 1].element : nullptr};
    reader->root = reader->root ? reader->root : element;
    reader->open[reader->depth++] = (Open){element, nullptr, before};
    reader->in_leaf = true;
    reader->text.size = reader->pieces = reader->assignments = 0;
    if (reader->root_only) {
        reader->failed = true;
        xmlStopParser(reader->parser);
    }
}

static void on_text(void *context, const xmlChar *text, int size) {
    Reader *reader = context;
    reader->pieces = reader->assignments = 0;
    if (reader->in_leaf) {
        out_bytes(&reader->text, (Str){(const char *)text, (size_t)size});
    }
}

static void on_end(void *context, [[maybe_unused]] const xmlChar *tag,
                   [[maybe_unused]] const xmlChar *prefix, [[maybe_unused]] const xmlChar *uri) {
    Reader *reader = context;
    if (reader->failed) {
        return;
    }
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

// Declared entities and default attributes are how a small document becomes a huge one. The parser
// stands at the bracket that would open them.
static void on_doctype(void *context, const xmlChar *name,
                       [[maybe_unused]] const xmlChar *public_id,
                       [[maybe_unused]] const xmlChar *system_id) {
    Reader *reader = context;
    if (*reader->parser->input->cur == '[') {
        reader->root = NEW(reader->arena, XmlElement);
        *reader->root = (XmlElement){text_copy(reader->arena, str((const char *)name))};
        refuse(reader, "entities and other declarations in a DOCTYPE are not supported");
        xmlStopParser(reader->parser);
    }
}

// The parser's own limits share their codes with errors of syntax.
static bool is_about_length(Str message) {
    return str_contains(message, STR("too long")) || str_contains(message, STR("too big")) ||
           str_contains(message, STR("Huge input"));
}

static void on_error(void *context, LIBXML_ERROR *error) {
    Reader *reader = context;
    // Writers escape control characters as "&#27;", which XML forbids; the parser drops them.
    bool is_control = error->code == XML_ERR_INVALID_CHAR && error->int1 > 0 && error->int1 < ' ';
    if (reader->failed || is_control ||
        (error->level != XML_ERR_FATAL && error->code != XML_WAR_UNDECLARED_ENTITY)) {
        return;
    }
    const xmlParserInput *input = reader->parser->input;
    bool is_cut = reader->depth > 0 && reader->unread.size == 0 && input && input->cur &&
                  !memchr(input->cur, '>', (size_t)(input->end - input->cur));
    Str message = str(error->message);
    Str first_line = STR("");
    str_split(&message, '\n', &first_line);
    if (error->code == XML_ERR_NO_MEMORY) {
        give_up(reader, error->line, error->int2, "out of memory");
    } else if (is_about_length(first_line)) {
        give_up(reader, error->line, error->int2,
                "longer than the limit of 10 MB for a tag or comment, or of 50 kB for a name");
    }
    give_up(reader, error->line, error->int2,
            is_cut && error->code != XML_ERR_TAG_NAME_MISMATCH
                ? text_format(reader->arena, "the file is cut off inside <%.100s>",
                              reader->open[reader->depth - 1].element->tag)
                : text_format(reader->arena, "broken XML: %.*s", STR_ARG(first_line)));
}

static void require_at_most(Reader *reader, size_t count, size_t limit, const char *things) {
    if (count > limit) {
        refuse(reader, text_format(reader->arena, "more than the limit of %zu %s", limit, things));
    }
}

// The parser's time is quadratic in each of these, and it spends that before we see a tag.
static void check_counts(Reader *reader) {
    const xmlParserCtxt *parser = reader->parser;
    reader->assignments = parser->instate == XML_PARSER_COMMENT ? 0 : reader->assignments;
    require_at_most(reader, reader->assignments, LIMIT_XML_ATTRIBUTES, "attributes in a tag");
    require_at_most(reader, (size_t)xmlDictSize(parser->dict), LIMIT_XML_NAMES, "different names");
    require_at_most(reader, (size_t)parser->nsNr / 2, LIMIT_XML_NAMESPACES, "namespaces");
}

static int on_read(void *context, char *room, int size) {
    Reader *reader = context;
    if (reader->parser) {
        check_counts(reader);
    }
    Str piece = str_slice(reader->unread, 0, (size_t)size);
    reader->unread = str_slice(reader->unread, piece.size, reader->unread.size);
    memcpy(room, piece.data, piece.size);
    for (size_t i = 0; reader->pieces > 0 && i < piece.size; i++) {
        char symbol = piece.data[i];
        reader->assignments += reader->last_symbol == '=' && (symbol == '"' || symbol == '\'');
        if ((unsigned char)symbol > ' ') {
            reader->last_symbol = symbol;
        }
    }
    reader->pieces++;
    return (int)piece.size;
}

// ---- Parsing ----

static void free_parser(void *parser) {
    xmlFreeDoc(((xmlParserCtxt *)parser)->myDoc);
    xmlFreeParserCtxt(parser);
}

static void free_names(void *names) {
    xmlDictFree(names);
}

// Errors of encoding go to the thread's handler, which would print them.
typedef struct {
    xmlStructuredErrorFunc handler;
    void *context;
} ErrorRoute;

static void restore_route(void *route) {
    xmlSetStructuredErrorFunc(((ErrorRoute *)route)->context, ((ErrorRoute *)route)->handler);
}

static void ignore_error([[maybe_unused]] void *context, [[maybe_unused]] LIBXML_ERROR *error) {
}

// Hand-edited files have blank lines before the declaration, where XML allows none.
static void skip_blank_lines(Reader *reader) {
    Str text = str_skip_bom(reader->unread);
    Str content = str_trim(text);
    if (str_starts(content, STR("<?xml"))) {
        for (const char *at = text.data; at < content.data; at++) {
            reader->skipped_lines += *at == '\n' && reader->skipped_lines < PEEK_BYTES;
        }
        reader->unread = content;
    }
}

// With no handler for entities or subsets, the parser has no way to load one.
static const XmlElement *parse(Arena *arena, Reader settings) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, xmlInitParser);
    Arena *working = arena_new(arena);
    ErrorRoute route = {xmlStructuredError, xmlStructuredErrorContext};
    arena_defer(working, restore_route, arena_copy(working, &route, 1, sizeof route));
    xmlSetStructuredErrorFunc(nullptr, ignore_error);

    Reader *reader = arena_copy(working, &settings, 1, sizeof settings);
    reader->arena = arena;
    skip_blank_lines(reader);
    reader->text = out_to_memory(working);
    reader->top.block = new_block(arena, 256, nullptr);
    reader->top.at = reader->top.block->begin;
    xmlSAXHandler handlers = {.initialized = XML_SAX2_MAGIC,
                              .internalSubset = on_doctype,
                              .startElementNs = on_start,
                              .endElementNs = on_end,
                              .characters = on_text,
                              .ignorableWhitespace = on_text,
                              .serror = on_error};
    xmlParserCtxt *parser = reader->parser =
        xmlCreateIOParserCtxt(&handlers, reader, on_read, nullptr, reader, XML_CHAR_ENCODING_NONE);
    if (!parser) {
        bail("out of memory");
    }
    arena_defer(working, free_parser, parser);
    xmlDictReference(parser->dict); // it holds the tags and the names of attributes
    arena_defer(arena, free_names, parser->dict);
    // NOENT makes "&amp;" come as "&", and RECOVER leaves it to on_error what is fatal.
    xmlCtxtUseOptions(parser, XML_PARSE_NOENT | XML_PARSE_NONET | XML_PARSE_RECOVER);
    xmlParseDocument(parser);
    if (reader->unread.size > 0 || reader->depth > 0 || !reader->root) {
        refuse(reader, "broken XML");
    }
    const XmlElement *root = reader->failed && !reader->root_only ? nullptr : reader->root;
    arena_free(working);
    return root;
}

const XmlElement *xml_read(Arena *arena, Str bytes, int take_depth, XmlTake take, void *context,
                           Error *error) {
    return parse(arena, (Reader){.unread = bytes,
                                 .take_depth = take_depth,
                                 .take = take,
                                 .context = context,
                                 .error = error});
}

const XmlElement *xml_peek(Arena *arena, Str bytes) {
    bytes = str_slice(bytes, 0, PEEK_BYTES);
    bool is_utf16 = str_starts(bytes, STR("\xFF\xFE")) || str_starts(bytes, STR("\xFE\xFF"));
    if (!is_utf16 && !str_starts(str_trim(str_skip_bom(bytes)), STR("<"))) {
        return nullptr;
    }
    Error ignored;
    return parse(arena, (Reader){.unread = bytes, .root_only = true, .error = &ignored});
}

// ---- Looking at elements ----

const XmlElement *xml_child(const XmlElement *element, const char *tag) {
    xml_each(child, element) {
        if (xml_is(child, tag)) {
            return child;
        }
    }
    return nullptr;
}

Str xml_attribute(const XmlElement *element, const char *name) {
    for (size_t i = 0; element && i < element->attribute_count; i++) {
        const XmlAttribute *attribute = &element->attributes[i];
        if (attribute->name[0] == name[0] && strcmp(attribute->name, name) == 0) {
            return attribute->value;
        }
    }
    return (Str){};
}

int64_t xml_int(const XmlElement *element, const char *name, int64_t fallback) {
    int64_t value = 0;
    return str_to_int(str_trim(xml_attribute(element, name)), &value) ? value : fallback;
}
